// Custom policies, which users write. One object follows one batch of trajectories on one thread.
//
// Every array is row-major, with the trajectory as its first axis, and is valid during the call.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace regretta {

// Values for the results, by name, with one number for each trajectory. A value stands until the
// policy records it again.
using Recorded = std::map<std::string, std::vector<double>>;

// What the batch showed during one epoch, with z_t = (x_t, u_t).
struct BatchData {
  std::int64_t epoch = 0;      // −1 for the warm-up
  std::int64_t steps = 0;      // its length; under the trigger, the longest of `lengths`
  std::span<const double> zz;  // Σ z_t z_t'
  std::span<const double> xz;  // Σ x_{t+1} z_t'
  std::span<const double> xx;  // Σ x_{t+1} x_{t+1}'
  std::span<const double> x;   // the state that the next epoch starts from
  // The epoch's length in each trajectory. Past the last horizon it is 0, and so are the sums.
  std::span<const std::int64_t> lengths;
};

// u = −gain · x + (exploration_std · I + exploration) η for a whole epoch, with standard normal η.
// The policy writes what it wants to set. The gain and the estimate come filled with NaN, and the
// rest with 0.
struct BatchAction {
  // Where it is not finite, the trajectory keeps its last gain, and a failure is counted.
  std::span<double> gain;
  std::span<double> exploration_std;
  std::span<double> estimate;     // θ̂; it only feeds the error curves
  std::span<double> exploration;  // a square matrix for each trajectory
  Recorded& record;
};

// Holds one linear feedback through each epoch.
class EpochPolicy {
 public:
  virtual ~EpochPolicy() = default;
  // A warm-up, if there is one, is passed to Update after this call.
  virtual void Start(const BatchAction& first) = 0;
  virtual void Update(const BatchData& data, const BatchAction& next) = 0;
};

// Sees the state at every step, and chooses any input.
class StepPolicy {
 public:
  virtual ~StepPolicy() = default;
  // Comes first, if the study asks for a warm-up. Each trajectory has steps + 1 states, and an
  // input for each step.
  virtual void WarmUp(std::int64_t /*steps*/, std::span<const double> /*x*/,
                      std::span<const double> /*u*/) {}
  virtual void Act(std::int64_t t, std::span<const double> x, std::span<double> u) = 0;
  // Called when t steps have been chosen: at each horizon t of a run, and at every t of a trace.
  virtual void Record(std::int64_t /*t*/, Recorded& /*values*/) {}
};

}  // namespace regretta
