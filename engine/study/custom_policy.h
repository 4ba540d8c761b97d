// What a user's own policy is made from. kernels/policies/batch.h has the interfaces for a batch.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "engine/model/family.h"
#include "kernels/policies/batch.h"

namespace regretta {

// What the study tells every learner.
struct Context {
  Matrix A, B;  // the model; both are empty if there is none
  Matrix Q, R, W;
  Matrix gain;  // the first gain
  Vector x0;
};

// The trajectories first, ..., first + count − 1.
struct Batch {
  std::int64_t first = 0;
  int count = 0;
  int states = 0;
  int inputs = 0;
  int parameters = 0;
  std::span<const std::uint64_t> seeds;   // one for each trajectory, for the policy's own draws
  std::map<std::string, double> options;  // the policy's `options` in the study
  Context context = {};
  bool triggered = false;  // whether its epochs end on the determinant trigger
};

// What a trajectory showed during one epoch, with z_t = (x_t, u_t).
struct Observation {
  int epoch = 0;           // −1 for the warm-up
  std::int64_t steps = 0;  // the length of the epoch
  Matrix zz;               // Σ z_t z_t'
  Matrix xz;               // Σ x_{t+1} z_t'
  Matrix xx;               // Σ x_{t+1} x_{t+1}'
  Vector x;                // the state that the next epoch starts from
};

// u = −gain · x + (exploration_std · I + exploration) η for a whole epoch, with standard normal η.
struct Action {
  Matrix gain;
  double exploration_std = 0;
  Vector estimate = {};     // θ̂, if the policy has one; it only feeds the error curves
  Matrix exploration = {};  // empty, or a row for each input and no more columns than that
  std::map<std::string, double> record = {};  // values for the results, by name
};

// One object follows one trajectory of one cell, on one thread, so it may keep any state. It
// decides once an epoch, and the kernel takes the steps.
class CustomPolicy {
 public:
  virtual ~CustomPolicy() = default;

  // The action of the first epoch. A warm-up, if there is one, is passed to Update after this call.
  virtual Action Start() = 0;
  // The action of the next epoch.
  virtual Action Update(const Observation& observation) = 0;

  const Context* context = nullptr;  // set before Start
};

// These are called from many threads at once. An exception from them, or from a policy, ends the
// run and comes out of it unchanged. A policy that draws random numbers should seed them from the
// seeds alone, each of which is a hash of the study's seed and a trajectory's index.
using CustomPolicyFactory = std::function<std::unique_ptr<CustomPolicy>(std::uint64_t seed)>;
using EpochPolicyFactory = std::function<std::unique_ptr<EpochPolicy>(const Batch&)>;
using StepPolicyFactory = std::function<std::unique_ptr<StepPolicy>(const Batch&)>;

}  // namespace regretta
