// The regime in words: what it is at each plant, why, and what follows for a policy.
#pragma once

#include <string>
#include <string_view>

#include "engine/describe/analysis.h"

namespace regretta {

// Indented, and broken at spaces to fit a terminal.
[[nodiscard]] std::string Paragraph(std::string_view text);

// For the plant that was analyzed, and then for the true plant if that is another.
[[nodiscard]] std::string DescribeRegimes(const Analysis& analysis);

// To one digit, which is all that a rule of thumb can claim.
[[nodiscard]] std::string RoughHorizon(double horizon);

}  // namespace regretta
