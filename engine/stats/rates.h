// How a loss grows with the horizon, from its means alone.
#pragma once

#include <span>
#include <string_view>

#include "engine/stats/batches.h"

namespace regretta {

struct Line {
  Estimate slope;
  double intercept = kNaN;
};

struct Rates {
  Estimate exponent;  // the α of loss = a + b (T^α − 1)/α, fitted with weights 1/mean²
  Line in_log;        // Figure 2's straight lines, in ln T and in √T
  Line in_sqrt;
  std::string_view verdict = "undecided";  // or "bounded", "logarithmic", "sqrt" or "linear"
};

struct RatePoint {
  double horizon = 0;
  double average_cost = 0;  // J, which says how small a loss is round-off
  Replicates loss;
};

// The points are in order of horizon. A line needs two of them, the exponent three, and a verdict
// four.
[[nodiscard]] Rates FitRates(std::span<const RatePoint> points);

}  // namespace regretta
