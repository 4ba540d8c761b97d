#pragma once

#include <string>
#include <vector>

#include "engine/plan/plan.h"

namespace regretta {

// What is doubtful about a plan that can still run. Each gives the fact, its meaning and what to
// try.
[[nodiscard]] std::vector<std::string> FindWarnings(const Plan& plan, SampledRadii& sampled);

// The norm of the part of the truth that feedback hides although it changes the plant.
[[nodiscard]] double HiddenNorm(const Plan& plan, const TruePlant& truth);

}  // namespace regretta
