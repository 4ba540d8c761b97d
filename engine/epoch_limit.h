#pragma once

#include <cstddef>

namespace regretta {

// Whether a policy with this many epochs gets results by epoch. Every horizon has its own copy of
// them, so with many of both they would dwarf the other results. A few dozen never do.
constexpr bool HasResultsByEpoch(std::size_t horizons, std::size_t epochs) {
  return epochs <= 64 || horizons * epochs <= 65'536;
}

}  // namespace regretta
