#pragma once

#include <string>
#include <vector>

#include "engine/stats/dataset.h"

namespace regretta {

// The warnings of engine/stats/warnings.h, for the policies that the attribute `settings`
// describes.
[[nodiscard]] std::vector<std::string> ResultWarnings(const Dataset& results);

}  // namespace regretta
