// What a reader of some results should know before relying on them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/stats/dataset.h"

namespace regretta {

// Each warning is one line, which gives the count, its meaning and what to try. Its first sentence
// can stand alone. There is at most one of each kind, which describes the worst case and names
// the other policies or sweeps that it affects.
[[nodiscard]] std::vector<std::string> ResultWarnings(const Dataset& results);

// "1,048,576".
[[nodiscard]] std::string Grouped(std::int64_t count);
// "16 to 1,024", or one number if they are all equal. It is 0 if there are none.
[[nodiscard]] std::string CountRange(std::span<const std::int64_t> counts);

// Whether no cell needed a trajectory.
[[nodiscard]] bool IsWhollyExact(const Dataset& results);

// The number of trajectories behind the cells that are not exact. It is a range if policies
// differ in it, as they may after a stop and under relative_stderr.
[[nodiscard]] std::string TrajectoryCounts(const Dataset& results);

// Of the mean Bellman loss in any cell.
[[nodiscard]] double LargestRelativeError(const Dataset& results);

}  // namespace regretta
