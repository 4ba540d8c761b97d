// The constants behind `estimator = "reduced"` for FCE: its control variate, and thinning.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/plan/cost.h"
#include "engine/plan/resolved_policy.h"
#include "engine/plan/truth.h"

namespace regretta {

struct LossExpansion : kernels::ControlVariate {
  Numbers numbers;
};

// FCE's loss per step, expanded about the visible part of the truth. Empty if that plant has no
// gain which stabilizes the truth, or if the expansion would cost more than it saves.
[[nodiscard]] std::optional<LossExpansion> ExpandLoss(const Study& study, const Nominal& nominal,
                                                      const ResolvedPolicy& policy,
                                                      const TruePlant& truth);

// The share of the trajectories that records each epoch. It starts at 1 and never rises.
[[nodiscard]] std::vector<double> ThinningShares(const LossExpansion& expansion,
                                                 const CostModel& cost,
                                                 std::span<const kernels::Epoch> epochs);

// The first trajectories run to the end, whatever the shares.
inline constexpr int kUnthinnedTrajectories = 128;

// How many epochs a trajectory records. It depends on nothing but its index.
[[nodiscard]] int ThinnedDepth(std::span<const double> shares, std::int64_t trajectory);

}  // namespace regretta
