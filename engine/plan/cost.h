// Rough times on one AVX2 core, in nanoseconds for each trajectory. They size blocks and thin
// epochs, so they are formulas and never measurements: a result must not depend on the machine's
// speed.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "engine/plan/nominal.h"
#include "engine/plan/resolved_policy.h"

namespace regretta {

class CostModel {
 public:
  CostModel(const Family& family, const Nominal& nominal, const ResolvedPolicy& policy,
            std::int64_t leap_after);

  [[nodiscard]] double update() const { return update_; }

  // Of stepping through an epoch, or leaping it, and of the update after it.
  [[nodiscard]] double OfEpoch(const kernels::Epoch& epoch) const {
    return update_ +
           (epoch.steps < leap_after_ ? step_ * static_cast<double>(epoch.steps) : update_);
  }

  // Of stepping to the horizon, in epochs that double from 32 steps.
  [[nodiscard]] double OfDoublingEpochs(std::int64_t horizon) const {
    const auto steps = static_cast<double>(horizon);
    return step_ * steps + update_ * std::log2(2 + steps / 16);
  }

  // Of a trajectory that records each epoch with the given probability; with no shares, of one that
  // runs to the end.
  [[nodiscard]] double OfTrajectory(std::span<const std::int64_t> horizons, bool conditional,
                                    std::span<const double> shares) const;

 private:
  [[nodiscard]] double OfTriggeredEpochs(double horizon) const;
  [[nodiscard]] double OfUnrecordedEpochs(double horizon) const;

  const ResolvedPolicy& policy_;
  std::int64_t leap_after_;
  double regressors_;
  double step_;
  double update_;
};

}  // namespace regretta
