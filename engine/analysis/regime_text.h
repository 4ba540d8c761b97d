// The regime in words: what it is at each plant, why, and what follows for a policy.
#pragma once

#include <string>
#include <vector>

#include "engine/analysis/analysis.h"

namespace regretta {

struct RegimeText {
  std::string heading;
  std::vector<std::string> paragraphs;
};

// For the plant that was analyzed, and then for the true plant if that is another.
[[nodiscard]] std::vector<RegimeText> DescribeRegimes(const Analysis& analysis);

// To one digit, which is all that a rule of thumb can claim.
[[nodiscard]] std::string RoughHorizon(double horizon);

}  // namespace regretta
