// What is doubtful about a plan that can still run. Each warning gives the fact, its meaning and
// what to try.
#pragma once

#include <string>
#include <vector>

#include "engine/plan/plan.h"

namespace regretta {

// About the family and the noise.
[[nodiscard]] std::vector<std::string> StudyWarnings(const Plan& plan);

// About the learners. Each is given once for a policy, or for a whole sweep.
[[nodiscard]] std::vector<std::string> PolicyWarnings(const Plan& plan);

}  // namespace regretta
