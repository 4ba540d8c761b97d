#pragma once

#include "engine/plan/plan.h"
#include "engine/stats/dataset.h"
#include "engine/stats/facts.h"

namespace regretta {

// The part of the results that is known before any trajectory runs: the axes, the true plants, the
// epochs, the settings and the theory.
[[nodiscard]] Dataset DescribePlan(const Plan& plan);

// The axis `change` and its ramps, if the true plant changes.
void DescribeChanges(const Truth& truth, Dataset& design);

// What the statistics need to know of the plan.
[[nodiscard]] PlanFacts FactsOf(const Plan& plan);

}  // namespace regretta
