// Standard errors for anything that is derived from several cells. Cells share their noise, so
// their means are dependent. Each keeps its sum in 64 folds, by trajectory index, and one
// jackknife over those folds carries the dependence through any formula.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/stats/moments.h"

namespace regretta {

inline constexpr int kFolds = 64;

struct Folds {
  std::array<double, kFolds> count{};
  std::array<double, kFolds> sum{};

  // The first `lanes` values of the pack that starts at trajectory `first`.
  void Add(const kernels::PerLane<double>& values, std::int64_t first, int lanes);
  void Merge(const Folds& other);
};

// A statistic of all the data, and the same statistic without each fold in turn.
struct Replicates {
  double all = kNaN;
  std::array<double, kFolds> without{};
  std::array<double, kFolds> count{};  // of trajectories in each fold; all 0 if it is exact

  [[nodiscard]] static Replicates Exact(double value);

  // The sum of the means of the terms, over the folds k with k % step == first.
  [[nodiscard]] static Replicates MeanOf(std::span<const Folds> terms, int first = 0, int step = 1);

  // The jackknife for folds of unequal size. Empty folds are skipped.
  [[nodiscard]] Estimate Jackknife() const;
};

// x − y, where either may have more trajectories than the other.
[[nodiscard]] Estimate Difference(const Replicates& x, const Replicates& y);

// a·x + b·y, of cells that have the same trajectories.
[[nodiscard]] Replicates Combine(double a, const Replicates& x, double b, const Replicates& y);

}  // namespace regretta
