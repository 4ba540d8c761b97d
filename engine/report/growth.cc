#include "engine/report/growth.h"

#include <fmt/format.h>

#include "engine/stats/rates.h"
#include "engine/stats/warnings.h"

namespace regretta::report {
namespace {

// The slope in ln T between two horizons. Its error is an upper bound, from the local slopes'.
Estimate SlopeBetween(const Dataset& results, CellIndex cell, std::span<const double> horizons,
                      std::size_t from, std::size_t to) {
  Estimate slope{0, 0};
  for (cell.horizon = from + 1; cell.horizon <= to; ++cell.horizon) {
    const double share = std::log(horizons[cell.horizon] / horizons[cell.horizon - 1]) /
                         std::log(horizons[to] / horizons[from]);
    const Estimate local = EstimateAt(results, "local_slope", cell);
    slope = {slope.value + share * local.value, slope.error + share * local.error};
  }
  return slope;
}

// The last slope, which is said to be on its way only if it has clearly moved toward the limit.
std::string ApproachLine(const Dataset& results, CellIndex curve, std::span<const double> horizons,
                         double limit) {
  const std::vector<std::size_t> knots = Knots(horizons);
  if (knots.size() < 3) return "";
  const std::size_t n = knots.size();
  const Estimate earlier = SlopeBetween(results, curve, horizons, knots[n - 3], knots[n - 2]);
  const Estimate last = SlopeBetween(results, curve, horizons, knots[n - 2], knots[n - 1]);
  if (std::isnan(last.value)) return "";
  const double gap = std::abs(last.value - limit);
  const bool approaches = gap > 2 * last.error && std::abs(earlier.value - limit) - gap >
                                                      2 * std::hypot(earlier.error, last.error);
  return fmt::format("   From T = {} on, the slope is {}.{}\n",
                     Grouped(std::llround(horizons[knots[n - 2]])), WithError(last),
                     approaches ? " It is still nearing that limit, so try longer horizons." : "");
}

}  // namespace

std::string GrowthLines(const Dataset& results, CellIndex curve) {
  const auto& steps = results["horizon"].all<std::int64_t>();
  const std::vector<double> horizons(steps.begin(), steps.end());
  if (horizons.size() < 2) return "";
  const auto& verdict = results.At<std::string>("rate_verdict", curve);
  std::string text = "   growth: " + verdict;
  if (verdict == "undecided" && !AllowVerdict(horizons)) {
    text += " (that takes 4 horizons over a factor of 4)";
  }
  const auto add = [&](std::string_view label, const char* name) {
    const std::string value = WithError(EstimateAt(results, name, curve));
    if (!value.empty()) text += fmt::format("; {} {}", label, value);
  };
  add("exponent", "rate_exponent");
  if (verdict == "sqrt") add("slope in √T", "sqrt_slope");
  if (verdict == "logarithmic" || verdict == "undecided") add("slope in ln T", "log_slope");
  text += '\n';

  const double predicted = results.At("predicted_slope", curve);
  if (std::isnan(predicted)) return text;
  text += fmt::format("   theory: logarithmic; slope in ln T tends to {:.4g}\n", predicted);
  return verdict == "logarithmic" ? text : text + ApproachLine(results, curve, horizons, predicted);
}

}  // namespace regretta::report
