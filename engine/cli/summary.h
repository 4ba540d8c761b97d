#pragma once

#include <string>
#include <vector>

#include "engine/stats/dataset.h"

namespace regretta::cli {

// The results for people: a table for each policy and radius, with its growth beside the theory's.
[[nodiscard]] std::string Summary(const Dataset& results);

// What went wrong in the run itself. Each gives the count, its meaning and what to try.
[[nodiscard]] std::vector<std::string> ResultWarnings(const Dataset& results);

}  // namespace regretta::cli
