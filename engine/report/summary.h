#pragma once

#include <string>

#include "engine/stats/dataset.h"

namespace regretta {

// The results as `regretta summary` prints them: a table for each policy or sweep at each radius,
// with the growth of its loss. Long axes are cut short, and the text says where. A league gets
// the tables of league.h.
[[nodiscard]] std::string Summary(const Dataset& results);

}  // namespace regretta
