// The stages of MakePlan that have a file of their own. Each reads what the earlier ones have set.
#pragma once

#include "engine/plan/plan.h"

namespace regretta {

// Throws InputError if the study asks for the floor, and its plant is past the limit on nx + nu.
void RequireFloorWithinLimits(const Study& study);

[[nodiscard]] std::vector<ResolvedPolicy> ResolvePolicies(const Plan& plan,
                                                          const PlanObserver& observer);

// Sets the floor of each pass. Throws InputError if too many parameters must be treated together.
void AddFloors(Plan& plan, const PlanObserver& observer);

// What is doubtful about a plan that can still run: its family and its noise, and its learners,
// once for a policy or a whole sweep. Each warning gives the fact, its meaning and what to try.
[[nodiscard]] std::vector<std::string> StudyWarnings(const Plan& plan);
[[nodiscard]] std::vector<std::string> PolicyWarnings(const Plan& plan);

}  // namespace regretta
