// The interface of every policy, built in or from outside.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "kernels/noise/seed.h"
#include "kernels/pass.h"

#include "kernels/policies/epoch_data-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// What passes between a policy and the trajectories that share a Lanes.
struct Turn {
  Action action;
  std::optional<EpochData> data;  // of the epoch that has ended; empty past the last horizon
};

// One object follows one batch of trajectories, which has a turn for each Lanes of them. Both
// functions set the action of every turn.
class Policy {
 public:
  virtual ~Policy() = default;
  // Each action comes in with the first gain. A warm-up is passed to Update after this call.
  virtual void Start(std::span<Turn> turns) = 0;
  virtual void Update(std::span<Turn> turns) = 0;
};

// All that a policy may use besides its data.
struct PolicyContext {
  const Model& model;
  const PolicySettings& settings;
  StreamName stream;   // of the batch's first trajectory
  View<Lanes> oracle;  // the true θ in the model's basis, for a baseline whose authors read it
};

// A built-in learner or a gain that is held, whose batch is one turn.
std::unique_ptr<Policy> MakeBuiltIn(const PolicyContext& context);

// The user's policy of that pass, for a batch of `count` trajectories.
std::unique_ptr<Policy> MakeOutside(const Model& model, const Pass& pass, int count);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
