#pragma once

#include <string>

#include "engine/plan/plan.h"

namespace regretta {

// One line on what the learners knew at the start. It is empty if no policy learns.
[[nodiscard]] std::string PriorKnowledge(const Plan& plan);

// One line on true plants that differ between trajectories or in time.
[[nodiscard]] std::string TruePlantsText(const Truth& truth);

}  // namespace regretta
