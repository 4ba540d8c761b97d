#include "engine/stats/folds.h"

#include <algorithm>
#include <numeric>

namespace regretta {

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

Estimate Replicates::Jackknife() const {
  if (!std::isfinite(all)) return {all, kNaN};
  const double total = std::accumulate(count.begin(), count.end(), 0.0);
  double variance = 0;
  int used = 0;
  for (int k = 0; k < kFolds; ++k) {
    if (count[k] == 0) continue;
    variance += (total / count[k] - 1) * (without[k] - all) * (without[k] - all);
    ++used;
  }
  if (used == 0) return {all, 0};
  return {all, used > 1 ? std::sqrt(variance / used) : kNaN};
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
