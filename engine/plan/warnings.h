#pragma once

#include <string>
#include <vector>

#include "engine/plan/plan.h"

namespace regretta {

// What is doubtful about a plan that can still run. Each gives the fact, its meaning and what to
// try.
[[nodiscard]] std::vector<std::string> FindWarnings(const Plan& plan, SampledRadii& sampled);

}  // namespace regretta
