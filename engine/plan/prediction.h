#pragma once

#include <vector>

#include "engine/plan/plan.h"

namespace regretta {

// The loss per unit of ln T that theory expects, by policy, radius and direction. It is NaN where
// the loss need not be logarithmic, where no formula is known, and for a study of one horizon.
[[nodiscard]] std::vector<double> PredictedSlopes(const Plan& plan);

}  // namespace regretta
