// What a reader of some results should know before relying on them.
#pragma once

#include <string>
#include <vector>

#include "engine/stats/dataset.h"

namespace regretta {

// Each warning is one line, which gives the count, its meaning and what to try. Its first sentence
// can stand alone. There is at most one of each kind, which describes the worst case and names
// the other policies or sweeps that it affects.
[[nodiscard]] std::vector<std::string> ResultWarnings(const Dataset& results);

// The number of trajectories behind the cells that are not exact, as in "1,024". Policies may
// differ in it after a stop and under relative_stderr, which gives "16 to 1,024".
[[nodiscard]] std::string TrajectoryCounts(const Dataset& results);

// Of the mean Bellman loss in any cell.
[[nodiscard]] double LargestRelativeError(const Dataset& results);

}  // namespace regretta
