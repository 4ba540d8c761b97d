#pragma once

#include <string>

#include "engine/stats/dataset.h"

namespace regretta {

// One LaTeX table with its caption, which needs the package booktabs. It has a row for each policy,
// radius and direction at the longest horizon, and at earlier horizons too if a page holds them.
// A league gets the tables of league.h.
[[nodiscard]] std::string Latex(const Dataset& results);

}  // namespace regretta
