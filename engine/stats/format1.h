// Format 1 stored each cell's tally by position, and none of the plan's facts.
#pragma once

#include <string_view>

#include "engine/stats/dataset.h"
#include "engine/stats/named_lists.h"

namespace regretta {

// The facts, the tallies of the whole blocks and those of the tail, as format 2 lists them. Each
// cell becomes a pass of its own. Throws std::out_of_range if the numbers do not fit.
[[nodiscard]] NamedLists ListsOfFormat1(const Dataset& results, std::string_view whole,
                                        std::string_view tail);

}  // namespace regretta
