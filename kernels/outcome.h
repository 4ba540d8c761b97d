#pragma once

#include <vector>

#include "kernels/pack.h"

namespace regretta::kernels {

// The errors are those of the estimate and the gain in force during the epoch.
struct EpochOutcome {
  PerLane<double> loss;
  PerLane<double> visible_error;
  PerLane<double> parameter_error;
  PerLane<double> gain_error;
  PerLane<double> projected;  // 1 if the estimate had to be pulled back to its ball
};

// What happened to one pack of trajectories in one cell.
struct Outcome {
  std::vector<EpochOutcome> epochs;
  PerLane<double> end_value;  // E x_T' P x_T given the start of the last epoch, if that was reached
  PerLane<double> riccati_failures;
  PerLane<double> unstable_epochs;
};

}  // namespace regretta::kernels
