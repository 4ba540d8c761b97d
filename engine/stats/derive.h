#pragma once

#include "engine/stats/dataset.h"
#include "engine/stats/facts.h"
#include "engine/stats/tally.h"

namespace regretta {

// Sets every statistic of the results, with the axes `epoch` and `trajectory` and the variable
// `epoch_start`. Each cell gets the values that a run of its horizon alone would give. `results`
// must already have the four axes of a cell, and the axis `quantile`.
void Derive(const PlanFacts& plan, const Tallies& tallies, Dataset& results);

}  // namespace regretta
