// Custom policies: those whose code the user's C++ or Python program supplies.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/plan/plan.h"

namespace regretta {

// Stands between the kernel and the object of a pass's custom policy for the trajectories first,
// ..., end − 1. It turns the estimates into the basis. An answer of the wrong shape, a first gain
// that is not finite or a negative exploration throws std::invalid_argument out of the run.
class BatchPolicy final : EpochPolicy, StepPolicy {
 public:
  BatchPolicy(const Plan& plan, const Pass& pass, std::int64_t first, std::int64_t end);

  // The object must outlive these settings.
  void AttachTo(kernels::PolicySettings& settings) {
    if (each_epoch_) settings.each_epoch = this;
    if (each_step_) settings.each_step = this;
  }

 private:
  void Start(const BatchAction& first) override;
  void Update(const BatchData& data, const BatchAction& next) override;
  void Accept(const BatchAction& action, const BatchData* data) const;

  void WarmUp(std::int64_t steps, std::span<const double> x, std::span<const double> u) override {
    each_step_->WarmUp(steps, x, u);
  }
  void Act(std::int64_t t, std::span<const double> x, std::span<double> u) override {
    each_step_->Act(t, x, u);
  }
  void Record(std::int64_t t, Recorded& values) override;

  const std::string& name_;
  const Subspace& basis_;
  std::vector<std::uint64_t> seeds_;
  Batch batch_;
  std::unique_ptr<EpochPolicy> each_epoch_;
  std::unique_ptr<StepPolicy> each_step_;
};

}  // namespace regretta
