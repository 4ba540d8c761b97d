// Standard errors for anything that is derived from several cells. Cells share their noise, so
// their means are dependent. Each keeps its sum in 64 batches, by trajectory index, and one
// jackknife over those batches carries the dependence through any formula.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/stats/moments.h"

namespace regretta {

inline constexpr int kBatches = 64;

struct Batches {
  std::array<double, kBatches> count{};
  std::array<double, kBatches> sum{};

  // The first `lanes` values of the pack that starts at trajectory `first`.
  void Add(const kernels::PerLane<double>& values, std::int64_t first, int lanes);
  void Merge(const Batches& other);
};

// A statistic of all the data, and the same statistic without each batch in turn.
struct Replicates {
  double all = kNaN;
  std::array<double, kBatches> without{};
  std::array<double, kBatches> count{};  // of trajectories in each batch; all 0 if it is exact

  [[nodiscard]] static Replicates Exact(double value);

  // The sum of the means of the terms, over the batches b with b % step == first.
  [[nodiscard]] static Replicates MeanOf(std::span<const Batches> terms, int first = 0,
                                         int step = 1);

  // The jackknife for groups of unequal size. Empty batches are skipped.
  [[nodiscard]] Estimate Jackknife() const;
};

// a·x + b·y.
[[nodiscard]] Replicates Combine(double a, const Replicates& x, double b, const Replicates& y);

}  // namespace regretta
