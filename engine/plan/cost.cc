#include "engine/plan/cost.h"

#include <algorithm>
#include <cmath>

namespace regretta {

CostModel::CostModel(const Family& family, const Nominal& nominal, const ResolvedPolicy& policy,
                     std::int64_t leap_after)
    : policy_(policy), leap_after_(leap_after), regressors_(family.states() + family.inputs()) {
  const double n = family.states();
  const double width = policy.schedule.explores() || policy.safeguard ? regressors_ : n;
  const bool dense = policy.learns() && !nominal.basis.space.form();
  const double estimated = dense ? family.dimension() : 0;
  step_ = (0.4 * width + 0.125 * width * width) * (policy.timetabled() ? 1 : 3);
  update_ = 150 + 6 * n * n * n + 0.1 * estimated * width * (estimated + width * width);
}

// Each time that t doubles, det V doubles about once for each regressor. So an epoch lasts about
// t/regressors, until max_epoch or the policy's memory caps it.
double CostModel::OfTriggeredEpochs(double horizon) const {
  const kernels::Schedule& schedule = policy_.schedule;
  const double capped = horizon / static_cast<double>(schedule.max_epoch) +
                        horizon * regressors_ * (1 - schedule.forgetting);
  const double updates = regressors_ * std::log2(horizon) + capped;
  const double shortest_leap = std::max(static_cast<double>(leap_after_), 2048.0);
  if (capped * shortest_leap > horizon) return update_ * updates + step_ * horizon;
  const double stepped = std::min(horizon, regressors_ * shortest_leap);
  const double leaps =
      regressors_ * std::log2(horizon / stepped) + (stepped < horizon ? capped : 0);
  return update_ * (updates + 2 * leaps) + step_ * stepped;
}

double CostModel::OfUnrecordedEpochs(double horizon) const {
  const kernels::Schedule& schedule = policy_.schedule;
  if (schedule.triggered()) return OfTriggeredEpochs(horizon);
  const auto first = static_cast<double>(schedule.first_epoch);
  double updates = horizon / first;
  if (schedule.growth == kernels::Schedule::Growth::kLinear) {
    updates = std::sqrt(2 * updates);
  } else if (schedule.ratio > 1) {
    updates = std::log1p(updates * (schedule.ratio - 1)) / std::log(schedule.ratio);
  }
  return update_ * updates + step_ * horizon;
}

double CostModel::OfTrajectory(std::span<const std::int64_t> horizons, bool conditional,
                               std::span<const double> shares) const {
  const std::vector<kernels::Epoch>& epochs = policy_.epochs;
  double total = update_ + step_ * static_cast<double>(policy_.warmup.steps);
  if (epochs.empty()) total += OfUnrecordedEpochs(static_cast<double>(horizons.back()));
  const std::size_t ahead = conditional ? 1 : 0;
  for (std::size_t j = 0; j + ahead < epochs.size(); ++j) {
    total += (shares.empty() ? 1 : shares[j + ahead]) * OfEpoch(epochs[j]);
  }
  return total;
}

}  // namespace regretta
