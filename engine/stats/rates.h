// How a loss grows with the horizon. docs/method.md states the rules.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/stats/folds.h"

namespace regretta {

struct Line {
  Estimate slope;
  double intercept = kNaN;
};

struct Rates {
  Estimate exponent;  // the α of loss = a + b (T^α − 1)/α, if the loss rises
  Line in_log;        // Figure 2's straight lines, in ln T and in √T
  Line in_sqrt;
  std::string_view verdict = "undecided";  // or "bounded", "logarithmic", "sqrt" or "linear"
};

struct RatePoint {
  double horizon = 0;
  double average_cost = 0;  // J, which says how small a change of the loss is negligible
  Replicates loss;
};

// The points are in order of horizon. A line needs two of them, and the exponent three. The
// exponent and the verdict come from the increments between horizons, so a constant in the loss,
// such as the cost of a distant start, changes neither.
[[nodiscard]] Rates FitRates(std::span<const RatePoint> points);

// Whether there are at least four horizons, of which the last is at least four times the first.
[[nodiscard]] bool AllowVerdict(std::span<const double> horizons);

// The indices of the horizons between which increments are taken. They are about a factor of 2
// apart, since a loss is linear within an epoch whatever its rate, and there are at least four if
// there are four horizons.
[[nodiscard]] std::vector<std::size_t> Knots(std::span<const double> horizons);

}  // namespace regretta
