#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/stats/moments.h"

namespace regretta {

// Counts of numbers of either sign, in 64 bins to the octave, with the least and the greatest of
// them. Merging is exact. A bin is at most 1.6% wide, and zero and infinity have bins of their own.
class Histogram {
 public:
  // No value may be NaN.
  void Add(std::span<const double> values);
  void Merge(const Histogram& other);

  // Interpolated between order statistics, as NumPy's default is, with the values of a bin taken to
  // be evenly spread over it. NaN if the histogram is empty. The error is NaN if too few values
  // lie beyond the quantile.
  [[nodiscard]] std::vector<Estimate> Quantiles(std::span<const double> levels) const;

  // The least value, the greatest, and then the counts from the bin of −∞ on, where −k stands for k
  // empty bins.
  [[nodiscard]] std::vector<double> ToList() const;
  // Both throw std::out_of_range for a bin that does not exist. The second takes pairs of a bin and
  // its count, as format 1 stored them.
  [[nodiscard]] static Histogram FromList(std::span<const double> list);
  [[nodiscard]] static Histogram FromBins(std::span<const double> pairs);

 private:
  static constexpr int kPerOctave = 64;

  struct Octave {
    int index = 0;
    std::array<double, kPerOctave> counts{};
  };

  [[gnu::noinline]] std::uint16_t FindOrAdd(int index);
  Octave& OctaveAt(int index);
  [[nodiscard]] bool CanList(std::size_t more) const;
  void Count(int bin, double count);
  void CountListed();
  // Each occupied bin and its count, in order.
  [[nodiscard]] std::vector<double> Pairs() const;

  double least_ = kInfinity;
  double greatest_ = -kInfinity;
  // The bin of each value, for as long as there are few. An octave takes as much memory as 130 of
  // these, and a few hundred values already spread over dozens of octaves.
  std::vector<int> listed_;
  std::vector<Octave> octaves_;  // in the order of their first use
  // Where an octave was last found, by a hash of its index.
  std::array<std::uint16_t, 64> places_{};
};

}  // namespace regretta
