#pragma once

#include "engine/stats/cell_view.h"
#include "engine/stats/columns.h"

namespace regretta {

// The statistics that compare cells. The rates go across the horizons of whole curves, and the
// worst cases across the directions of whole radii.
void DeriveRates(const PlanFacts& plan, Cells cells, Columns& columns);
void DeriveWorstCases(const PlanFacts& plan, Cells cells, Columns& columns);

}  // namespace regretta
