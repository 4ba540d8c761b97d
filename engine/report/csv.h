#pragma once

#include <string>

#include "engine/stats/dataset.h"

namespace regretta {

// RFC 4180, with a row for each cell and a column for each variable that has one value there, then
// the swept keys, the quantiles and θ. Numbers read back exactly, and NaN is an empty field. A text
// that a spreadsheet would take for a formula gets a leading apostrophe. A league has a row for
// each system and entry.
[[nodiscard]] std::string Csv(const Dataset& results);

}  // namespace regretta
