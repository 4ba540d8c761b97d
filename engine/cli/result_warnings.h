// Warnings on standard error. Each gives the fact, its meaning and what to try.
#pragma once

#include <string>

#include "engine/stats/dataset.h"

namespace regretta::cli {

void PrintWarning(const std::string& warning);

// What went wrong in the run itself.
void PrintWarnings(const Dataset& results);

}  // namespace regretta::cli
