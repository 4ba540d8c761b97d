#include "engine/plan/custom.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <stdexcept>

#include "engine/plan/views.h"

namespace regretta {
namespace {

class CustomAdapter final : public kernels::ExternalPolicy {
 public:
  CustomAdapter(const Policy& policy, const Nominal& nominal)
      : name_(policy.name), factory_(policy.custom), K0_(nominal.lqr.K), U_(nominal.basis.U) {}

  [[nodiscard]] std::unique_ptr<kernels::ExternalAgent> Spawn(
      const kernels::StreamName& stream) const override {
    const auto state = kernels::FirstState(stream);
    std::unique_ptr<CustomPolicy> policy = factory_(std::uint64_t{state[0]} << 32 | state[1]);
    Require(policy != nullptr, "no object from its factory");
    return std::make_unique<Agent>(*this, std::move(policy));
  }

 private:
  class Agent final : public kernels::ExternalAgent {
   public:
    Agent(const CustomAdapter& adapter, std::unique_ptr<CustomPolicy> policy)
        : adapter_(adapter), policy_(std::move(policy)) {}

    kernels::ExternalDecision Start() override { return Adopt(policy_->Start()); }

    kernels::ExternalDecision Update(const kernels::ExternalSums& sums) override {
      observation_.epoch = sums.epoch;
      observation_.steps = sums.steps;
      CopyInto(sums.zz, observation_.zz);
      CopyInto(sums.xz, observation_.xz);
      CopyInto(sums.xx, observation_.xx);
      Action action = policy_->Update(observation_);
      // Sums that have overflowed excuse a NaN. That trajectory is counted as diverged.
      const bool overflowed = !observation_.zz.allFinite() || !observation_.xx.allFinite();
      if (overflowed && std::isnan(action.exploration_std)) action.exploration_std = 0;
      return Adopt(std::move(action));
    }

   private:
    kernels::ExternalDecision Adopt(Action action) {
      const Matrix& K0 = adapter_.K0_;
      const Matrix& U = adapter_.U_;
      adapter_.Require(action.gain.rows() == K0.rows() && action.gain.cols() == K0.cols(),
                       "a gain that lacks a row for each input and a column for each state");
      adapter_.Require(action.exploration_std >= 0, "an exploration_std that is negative or NaN");
      adapter_.Require(action.estimate.size() == 0 || action.estimate.size() == U.rows(),
                       "an estimate that is neither empty nor one number for each parameter");
      gain_ = std::move(action.gain);
      if (action.estimate.size() == 0) {
        estimate_.setConstant(U.rows(), std::numeric_limits<double>::quiet_NaN());
      } else {
        estimate_.noalias() = U.transpose() * action.estimate;
      }
      return {ViewOf(gain_), ViewOf(estimate_), action.exploration_std};
    }

    const CustomAdapter& adapter_;
    std::unique_ptr<CustomPolicy> policy_;
    Observation observation_;
    Matrix gain_;
    Vector estimate_;
  };

  void Require(bool holds, const char* fault) const {
    if (!holds)
      throw std::invalid_argument(fmt::format("The policy \"{}\" gave {}.", name_, fault));
  }

  std::string name_;
  CustomPolicyFactory factory_;
  Matrix K0_;
  Matrix U_;
};

}  // namespace

std::shared_ptr<const kernels::ExternalPolicy> AdaptCustomPolicy(const Policy& policy,
                                                                 const Nominal& nominal) {
  return std::make_shared<CustomAdapter>(policy, nominal);
}

}  // namespace regretta
