#pragma once

#include <string>

#include "engine/report/rows.h"

namespace regretta::report {

// Lines on how the loss of this policy, radius and direction grows, beside what theory predicts.
[[nodiscard]] std::string GrowthLines(const Dataset& results, CellIndex curve);

}  // namespace regretta::report
