#include "engine/stats/histogram.h"

#include <bit>
#include <cmath>
#include <stdexcept>

#include "engine/stats/moments.h"

namespace regretta {
namespace {

// A bin is the exponent of a double and the first six bits of its mantissa.
constexpr int kBinShift = 46;
constexpr int kInfiniteBin = static_cast<int>(std::bit_cast<std::uint64_t>(kInfinity) >> kBinShift);

double MiddleOfBin(double bin) {
  if (bin == 0) return 0;
  if (bin == kInfiniteBin) return kInfinity;
  return std::bit_cast<double>((2 * static_cast<std::uint64_t>(bin) + 1) << (kBinShift - 1));
}

double OrderStatistic(const std::vector<double>& pairs, double rank) {
  std::size_t i = 0;
  for (; i + 2 < pairs.size() && rank >= pairs[i + 1]; i += 2) rank -= pairs[i + 1];
  return MiddleOfBin(pairs[i]);
}

}  // namespace

void Histogram::Add(double value) {
  const int bin =
      value > 0 ? static_cast<int>(std::bit_cast<std::uint64_t>(value) >> kBinShift) : 0;
  octaves_[bin / kPerOctave][bin % kPerOctave] += 1;
}

void Histogram::Merge(const Histogram& other) {
  for (const auto& [octave, counts] : other.octaves_) {
    auto& ours = octaves_[octave];
    for (int i = 0; i < kPerOctave; ++i) ours[i] += counts[i];
  }
}

std::vector<double> Histogram::Quantiles(std::span<const double> levels) const {
  const std::vector<double> pairs = Occupied();
  double total = 0;
  for (std::size_t i = 1; i < pairs.size(); i += 2) total += pairs[i];
  std::vector<double> quantiles(levels.size(), kNaN);
  for (std::size_t q = 0; total > 0 && q < levels.size(); ++q) {
    const double rank = levels[q] * (total - 1);
    const double below = OrderStatistic(pairs, std::floor(rank));
    const double above = OrderStatistic(pairs, std::ceil(rank));
    quantiles[q] = below == above ? below : below + (rank - std::floor(rank)) * (above - below);
  }
  return quantiles;
}

std::vector<double> Histogram::Occupied() const {
  std::vector<double> pairs;
  for (const auto& [octave, counts] : octaves_) {
    for (int i = 0; i < kPerOctave; ++i) {
      if (counts[i] == 0) continue;
      pairs.push_back(octave * kPerOctave + i);
      pairs.push_back(counts[i]);
    }
  }
  return pairs;
}

Histogram Histogram::FromOccupied(std::span<const double> pairs) {
  Histogram histogram;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (!(pairs[i] >= 0 && pairs[i] <= kInfiniteBin))
      throw std::out_of_range("a bin is out of range");
    const int bin = static_cast<int>(pairs[i]);
    histogram.octaves_[bin / kPerOctave][bin % kPerOctave] = pairs[i + 1];
  }
  return histogram;
}

}  // namespace regretta
