// The score of one entry of a league on one system: its Bellman loss as a multiple of the floor.
#pragma once

#include <span>
#include <vector>

#include "engine/stats/moments.h"

namespace regretta {

// A positive statistic, with what it takes to compare it with others that met the same noise.
struct Score {
  double value = kNaN;
  // How far each trajectory moves ln value. The squares add up to its variance.
  std::vector<double> influence = {};
  // Instead, the standard error of ln value, where the trajectories were not kept.
  double unpaired_error = 0;

  [[nodiscard]] Estimate WithError() const;
};

enum class Statistic : bool { kMean, kMedian };

// Each member of a sweep has a loss for each trajectory, which is infinite if that diverged.
using MemberLosses = std::span<const std::vector<double>>;

// The member whose statistic is least over the trajectories i with i % step == first.
[[nodiscard]] std::size_t BestMember(MemberLosses members, Statistic statistic,
                                     std::size_t first = 0, std::size_t step = 1);

// The least of several noisy values is biased downward. So the even trajectories choose the member
// that the odd ones score, and the other way round.
[[nodiscard]] Score CrossFittedScore(MemberLosses members, Statistic statistic);

// Systems with the same seed share their noise, so the influences add up before they are squared.
// Unpaired errors are taken at their worst, as fully correlated.
[[nodiscard]] Score GeometricMean(std::span<const Score> scores);

// Whether ln a lies below ln b by more than two standard errors of that difference, and by 0.5%.
// A finite score beats an infinite one. If an error is unknown, two finite scores are tied.
[[nodiscard]] bool Beats(const Score& a, const Score& b);

}  // namespace regretta
