#pragma once

#include "engine/stats/columns.h"
#include "engine/stats/tally.h"

namespace regretta {

// The statistics that compare cells: across horizons (rates), across directions (the worst case)
// and across policies (paired differences).
void DeriveComparisons(const Tallies& tallies, const Dataset& results, Columns& columns);

}  // namespace regretta
