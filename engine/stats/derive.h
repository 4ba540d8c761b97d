#pragma once

#include "engine/stats/dataset.h"
#include "engine/stats/tally.h"

namespace regretta {

// Sets every statistic of the results from the tallies, one for each cell. `results` must already
// hold what the plan knows: the axes, the true plants, the epochs and which cells are exact.
void Derive(const Tallies& tallies, Dataset& results);

}  // namespace regretta
