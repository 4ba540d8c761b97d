// The results, or a league, as the tables of `regretta summary`.
#pragma once

#include <string>

#include "engine/stats/dataset.h"

namespace regretta {

// A table for each policy or sweep at each radius, with the growth of its loss. Long axes are cut
// short, and the text says where. A league gets the tables of league.h.
[[nodiscard]] std::string Summary(const Dataset& results);

// RFC 4180, with a row for each cell and a column for each variable that has one value there, then
// the swept keys, the quantiles and θ. Numbers read back exactly, and NaN is an empty field. A text
// that a spreadsheet would take for a formula gets a leading apostrophe. A league has a row for
// each system and entry.
[[nodiscard]] std::string Csv(const Dataset& results);

// One LaTeX table with its caption, which needs the package booktabs. It has a row for each policy,
// radius and direction at the longest horizon, and at earlier horizons too if a page holds them.
// A league gets the tables of league.h.
[[nodiscard]] std::string Latex(const Dataset& results);

}  // namespace regretta
