// What a reader of some results should know before relying on them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/stats/dataset.h"

namespace regretta {

// The settings of a policy at one radius on which a warning or its advice depends.
struct PolicyFacts {
  bool triggered = false;  // growth = "determinant"
  bool has_safeguard = false;
  bool has_rho_max = false;  // that is finite
};
using PolicyLookup = std::function<PolicyFacts(std::size_t policy, std::size_t radius)>;

// Each warning is one line, which gives the count, its meaning and what to try. Its first sentence
// can stand alone. There is at most one of each kind, which describes the worst case and names
// the other policies or sweeps that it affects.
[[nodiscard]] std::vector<std::string> ResultWarnings(const Dataset& results,
                                                      const PolicyLookup& policies);

// Of the mean Bellman loss in any cell.
[[nodiscard]] double LargestRelativeError(const Dataset& results);

}  // namespace regretta
