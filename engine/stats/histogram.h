#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace regretta {

// Counts of nonnegative numbers in 64 bins to the octave. It merges exactly, and a bin's middle is
// within 0.8% of everything in it. Zero and infinity have bins of their own.
class Histogram {
 public:
  void Add(double value);
  void Merge(const Histogram& other);

  // Interpolated between order statistics, as NumPy's default is. NaN if the histogram is empty.
  [[nodiscard]] std::vector<double> Quantiles(std::span<const double> levels) const;

  // The occupied bins in order, as pairs of a bin and its count, and back.
  [[nodiscard]] std::vector<double> Occupied() const;
  static Histogram FromOccupied(std::span<const double> pairs);

 private:
  static constexpr int kPerOctave = 64;

  std::map<int, std::array<double, kPerOctave>> octaves_;
};

}  // namespace regretta
