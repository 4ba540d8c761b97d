#pragma once

#include "engine/plan/plan.h"
#include "engine/stats/dataset.h"

namespace regretta {

// How the optimal gain moves with the parameters, out to the study's largest truth: the numbers of
// the paper's Figure 1. They are left out for a family too large to draw so.
void DescribeGeometry(const Plan& plan, Dataset& design);

}  // namespace regretta
