// Custom policies: those whose code the user's C++ or Python program supplies.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/plan/plan.h"

namespace regretta {

// The object of a pass's custom policy for the trajectories first, ..., end − 1. Its estimates are
// turned into the basis. An answer of the wrong shape, a first gain that is not finite or a
// negative exploration throws std::invalid_argument out of the run.
class BatchPolicy {
 public:
  BatchPolicy(const Plan& plan, const Pass& pass, std::int64_t first, std::int64_t end);

  // The object must outlive these settings.
  void AttachTo(kernels::PolicySettings& settings) const {
    settings.each_epoch = each_epoch_.get();
    settings.each_step = each_step_.get();
  }

 private:
  std::vector<std::uint64_t> seeds_;
  Batch batch_;
  std::unique_ptr<EpochPolicy> each_epoch_;
  std::unique_ptr<StepPolicy> each_step_;
};

}  // namespace regretta
