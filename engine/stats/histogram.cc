#include "engine/stats/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace regretta {
namespace {

// A bin is the exponent of a double and the first six bits of its mantissa, with its sign.
constexpr int kBinShift = 46;
constexpr int kInfiniteBin = static_cast<int>(std::bit_cast<std::uint64_t>(kInfinity) >> kBinShift);
constexpr std::size_t kMaxListed = 512;

int BinOf(double value) {
  const int bin = static_cast<int>(std::bit_cast<std::uint64_t>(std::abs(value)) >> kBinShift);
  return value < 0 ? -bin : bin;
}

int CheckedBin(double bin) {
  if (!(std::abs(bin) <= kInfiniteBin)) throw std::out_of_range("a bin is out of range");
  return static_cast<int>(bin);
}

// The least and the greatest value that a bin stands for.
std::pair<double, double> EdgesOf(double bin) {
  const auto size = static_cast<std::uint64_t>(std::abs(bin));
  const double inner = std::bit_cast<double>(size << kBinShift);
  const double outer =
      size == 0 || size == kInfiniteBin ? inner : std::bit_cast<double>((size + 1) << kBinShift);
  return bin < 0 ? std::pair(-outer, -inner) : std::pair(inner, outer);
}

// Unlike std::lerp, this is infinite if either end is.
double Between(double low, double high, double share) {
  return low == high ? low : (1 - share) * low + share * high;
}

double MiddleOf(double bin) {
  const auto [low, high] = EdgesOf(bin);
  return Between(low, high, 0.5);
}

// The values of a histogram that is not empty, in order.
class OrderStatistics {
 public:
  OrderStatistics(std::vector<double> pairs, double least, double greatest)
      : pairs_(std::move(pairs)), least_(least), greatest_(greatest), below_(bins() + 1) {
    for (std::size_t i = 0; i < bins(); ++i) below_[i + 1] = below_[i] + CountIn(i);
    last_ = below_.back() - 1;
  }

  [[nodiscard]] Estimate Quantile(double level) const {
    const double value = At(level * last_);
    return {value, std::isfinite(value) ? ErrorAt(level) : kNaN};
  }

 private:
  [[nodiscard]] std::size_t bins() const { return pairs_.size() / 2; }
  [[nodiscard]] double CountIn(std::size_t i) const { return pairs_[2 * i + 1]; }
  [[nodiscard]] std::size_t BinAt(double rank) const {
    return std::ranges::upper_bound(below_, rank) - below_.begin() - 1;
  }
  [[nodiscard]] std::pair<double, double> Span(std::size_t i) const {
    const auto [low, high] = EdgesOf(pairs_[2 * i]);
    return {std::max(low, least_), std::min(high, greatest_)};
  }
  [[nodiscard]] double Width(std::size_t i) const { return Span(i).second - Span(i).first; }

  [[nodiscard]] double AtWhole(double rank) const {
    if (rank <= 0) return least_;
    if (rank >= last_) return greatest_;
    const std::size_t i = BinAt(rank);
    const auto [low, high] = Span(i);
    return Between(low, high, (rank - below_[i] + 0.5) / CountIn(i));
  }
  [[nodiscard]] double At(double rank) const {
    return Between(AtWhole(std::floor(rank)), AtWhole(std::ceil(rank)), rank - std::floor(rank));
  }

  // The number of values below the true quantile is binomial. So the values that lie two of its
  // standard deviations to either side span four standard errors, whatever their law (McKean and
  // Schrader, 1984).
  [[nodiscard]] double ErrorAt(double level) const {
    const double rank = level * last_;
    const double reach = 2 * std::sqrt((last_ + 1) * level * (1 - level));
    if (reach == 0 || rank - reach < 0 || rank + reach > last_) return kNaN;
    return std::hypot((At(rank + reach) - At(rank - reach)) / 4, UnevennessOf(BinAt(rank)));
  }

  // The error of taking a bin's values to be evenly spread, which no count of them lessens. If the
  // density changes by the share s across the bin, a value is misplaced by up to s/8 of the width.
  // It is never out by more than the whole width, which two errors then cover.
  [[nodiscard]] double UnevennessOf(std::size_t i) const {
    const double width = Width(i);
    if (!(width > 0)) return 0;
    double change = 0;
    for (const int side : {-1, 1}) {
      const std::size_t j = i + side;
      const bool adjoins = j < bins() && pairs_[2 * j] == pairs_[2 * i] + side && Width(j) > 0;
      if (!adjoins) return width / 2;
      const double ratio = CountIn(j) / CountIn(i) * (width / Width(j));
      change = std::max({change, ratio - 1, 1 / ratio - 1});
    }
    return width * std::min(change / 8, 0.5);
  }

  std::vector<double> pairs_;  // each occupied bin and its count
  double least_;
  double greatest_;
  std::vector<double> below_;  // how many values lie below each bin
  double last_;                // the rank of the greatest
};

}  // namespace

std::uint16_t Histogram::FindOrAdd(int index) {
  const std::size_t place = std::ranges::find(octaves_, index, &Octave::index) - octaves_.begin();
  if (place < octaves_.size()) return place;
  // Histograms are most of a large study's memory, so the vector must not double.
  if (place == octaves_.capacity()) octaves_.reserve(place + place / 4 + 4);
  octaves_.push_back({index});
  return place;
}

inline Histogram::Octave& Histogram::OctaveAt(int index) {
  const int hash = (index & 31) + (index < 0 ? 32 : 0);  // 32 octaves in a row, of each sign
  std::uint16_t& place = places_[hash];
  if (place >= octaves_.size() || octaves_[place].index != index) place = FindOrAdd(index);
  return octaves_[place];
}

inline void Histogram::Count(int bin, double count) {
  OctaveAt(bin >> std::countr_zero<unsigned>(kPerOctave)).counts[bin & (kPerOctave - 1)] += count;
}

bool Histogram::CanList(std::size_t more) const {
  return octaves_.empty() && listed_.size() + more <= kMaxListed;
}

void Histogram::CountListed() {
  for (const int bin : std::exchange(listed_, {})) Count(bin, 1);
}

void Histogram::Add(std::span<const double> values) {
  double least = least_;
  double greatest = greatest_;
  for (const double value : values) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  least_ = least;
  greatest_ = greatest;
  if (CanList(values.size())) {
    listed_.resize(listed_.size() + values.size());
    std::ranges::transform(values, listed_.end() - std::ssize(values), BinOf);
    return;
  }
  CountListed();
  for (const double value : values) Count(BinOf(value), 1);
}

void Histogram::Merge(const Histogram& other) {
  least_ = std::min(least_, other.least_);
  greatest_ = std::max(greatest_, other.greatest_);
  if (other.octaves_.empty() && CanList(other.listed_.size())) {
    listed_.insert(listed_.end(), other.listed_.begin(), other.listed_.end());
    return;
  }
  CountListed();
  for (const int bin : other.listed_) Count(bin, 1);
  for (const Octave& octave : other.octaves_) {
    AddEach(OctaveAt(octave.index).counts, octave.counts);
  }
}

std::vector<Estimate> Histogram::Quantiles(std::span<const double> levels) const {
  std::vector<Estimate> quantiles(levels.size());
  std::vector<double> pairs = Pairs();
  if (pairs.empty()) return quantiles;
  const OrderStatistics values(std::move(pairs), least_, greatest_);
  for (std::size_t q = 0; q < levels.size(); ++q) quantiles[q] = values.Quantile(levels[q]);
  return quantiles;
}

std::vector<double> Histogram::Pairs() const {
  if (!listed_.empty()) {
    Histogram counted = *this;
    counted.octaves_.reserve(places_.size());
    counted.CountListed();
    return counted.Pairs();
  }
  std::vector<const Octave*> ordered;
  ordered.reserve(octaves_.size());
  for (const Octave& octave : octaves_) ordered.push_back(&octave);
  std::ranges::sort(ordered, {}, &Octave::index);
  std::vector<double> pairs(octaves_.size() * kPerOctave * 2);
  std::size_t size = 0;
  for (const Octave* octave : ordered) {
    // An empty bin is overwritten, since a branch here could not be predicted.
    for (int i = 0; i < kPerOctave; ++i) {
      pairs[size] = octave->index * kPerOctave + i;
      pairs[size + 1] = octave->counts[i];
      size += octave->counts[i] > 0 ? 2 : 0;
    }
  }
  pairs.resize(size);
  return pairs;
}

std::vector<double> Histogram::ToList() const {
  const std::vector<double> pairs = Pairs();
  std::vector<double> list{least_, greatest_};
  list.reserve(list.size() + pairs.size());
  double next = -kInfiniteBin;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (pairs[i] > next) list.push_back(next - pairs[i]);
    list.push_back(pairs[i + 1]);
    next = pairs[i] + 1;
  }
  return list;
}

Histogram Histogram::FromList(std::span<const double> list) {
  if (list.size() < 2) throw std::out_of_range("a histogram is cut short");
  Histogram histogram;
  histogram.least_ = list[0];
  histogram.greatest_ = list[1];
  double bin = -kInfiniteBin;
  for (const double entry : list.subspan(2)) {
    if (entry > 0) histogram.Count(CheckedBin(bin), entry);
    bin += entry > 0 ? 1 : -entry;
  }
  return histogram;
}

Histogram Histogram::FromBins(std::span<const double> pairs) {
  Histogram histogram;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    histogram.Count(CheckedBin(pairs[i]), pairs[i + 1]);
    histogram.least_ = std::min(histogram.least_, MiddleOf(pairs[i]));
    histogram.greatest_ = std::max(histogram.greatest_, MiddleOf(pairs[i]));
  }
  return histogram;
}

}  // namespace regretta
