// The floor of each pass, for what its policy knew at the start.
#pragma once

#include <string_view>
#include <vector>

#include "engine/model/floor.h"
#include "engine/plan/resolved_policy.h"
#include "engine/plan/truth.h"

namespace regretta {

struct Floor {
  std::vector<double> values;  // at the pass's horizons; NaN if there is no floor
  std::string_view why_none;   // a clause, to follow "There is no floor, as "

  // Makes this mean over `count` plants the mean over one more.
  void Include(const Floor& other, std::size_t count);
};

// Throws InputError if the study asks for the floor, and its plant is past the limit on nx + nu.
void RequireFloorWithinLimits(const Study& study);

// The policy's warm-up, and the study's prior or else the ball on which its truth lies. A `ridge`
// or a `rho_max` is a setting and adds no knowledge, so tuning a policy cannot move its floor.
[[nodiscard]] Knowledge KnowledgeOf(const Study& study, const Nominal& nominal,
                                    const ResolvedPolicy& policy, const TruePlant& truth);

// Throws InputError if too many parameters must be treated together.
[[nodiscard]] Floor FloorOf(const Study& study, const TruePlant& truth, const Knowledge& knowledge);

}  // namespace regretta
