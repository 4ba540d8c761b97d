#include "engine/stats/folds.h"

#include <algorithm>
#include <numeric>

namespace regretta {
namespace {

// How far each fold moves a statistic, scaled so that the squares add up to the jackknife's
// variance. The scale follows from the statistic's own counts.
std::array<double, kFolds> Deviations(const Replicates& x) {
  const double total = std::accumulate(x.count.begin(), x.count.end(), 0.0);
  const auto used = static_cast<double>(kFolds - std::ranges::count(x.count, 0.0));
  std::array<double, kFolds> deviations{};
  for (int k = 0; k < kFolds; ++k) {
    if (x.count[k] == 0) continue;
    const double scale = used > 1 ? std::sqrt((total / x.count[k] - 1) / used) : kNaN;
    deviations[k] = scale * (x.without[k] - x.all);
  }
  return deviations;
}

}  // namespace

void Folds::Add(const kernels::PerLane<double>& values, std::int64_t first, int lanes) {
  static_assert(kFolds % kernels::kLanes == 0);
  const int fold = static_cast<int>(first % kFolds);
  for (int lane = 0; lane < lanes; ++lane) {
    count[fold + lane] += 1;
    sum[fold + lane] += values[lane];
  }
}

void Folds::Merge(const Folds& other) {
  AddEach(count, other.count);
  AddEach(sum, other.sum);
}

Replicates Replicates::Exact(double value) {
  Replicates exact{.all = value};
  exact.without.fill(value);
  return exact;
}

Replicates Replicates::MeanOf(std::span<const Folds> terms, int first, int step) {
  if (terms.empty()) return Exact(kNaN);
  Replicates mean = Exact(0);
  for (const Folds& term : terms) {
    double count = 0;
    double sum = 0;
    for (int k = first; k < kFolds; k += step) {
      count += term.count[k];
      sum += term.sum[k];
      mean.count[k] = std::max(mean.count[k], term.count[k]);
    }
    mean.all += sum / count;
    for (int k = 0; k < kFolds; ++k) {
      mean.without[k] +=
          k % step == first ? (sum - term.sum[k]) / (count - term.count[k]) : sum / count;
    }
  }
  return mean;
}

Estimate Replicates::Jackknife() const { return Difference(*this, Exact(0)); }

Estimate Difference(const Replicates& x, const Replicates& y) {
  const double value = x.all - y.all;
  if (!std::isfinite(value)) return {value, kNaN};
  const std::array of_x = Deviations(x);
  const std::array of_y = Deviations(y);
  double variance = 0;
  for (int k = 0; k < kFolds; ++k) variance += (of_x[k] - of_y[k]) * (of_x[k] - of_y[k]);
  return {value, std::sqrt(variance)};
}

Replicates Combine(double a, const Replicates& x, double b, const Replicates& y) {
  Replicates result{.all = a * x.all + b * y.all};
  for (int k = 0; k < kFolds; ++k) {
    result.without[k] = a * x.without[k] + b * y.without[k];
    result.count[k] = std::max(x.count[k], y.count[k]);
  }
  return result;
}

}  // namespace regretta
