// A league as text and as LaTeX. The entries come from the best down and the systems by name, so
// neither depends on the order in which they were given.
#pragma once

#include <string>

#include "engine/stats/dataset.h"

namespace regretta::report {

// The overall ranking, the scores on each system, and the settings that the sweeps chose.
[[nodiscard]] std::string LeagueText(const Dataset& league);

// A table for the ranking, and one for each statistic. They need the package booktabs.
[[nodiscard]] std::string LeagueLatex(const Dataset& league);

}  // namespace regretta::report
