#include "engine/stats/comparisons.h"

#include <algorithm>
#include <cmath>

#include "engine/stats/rates.h"

namespace regretta {
namespace {

// The direction with the largest mean over those folds.
std::size_t Largest(Cells directions, int first, int step) {
  std::vector<double> means;
  means.reserve(directions.size());
  for (const CellView& cell : directions) means.push_back(cell.MeanLoss(first, step).all);
  return std::max_element(means.begin(), means.end()) - means.begin();
}

// The largest of several noisy means is biased upward. So the even folds choose the direction
// that the odd ones measure, and the other way round.
Estimate CrossFitted(Cells directions) {
  const CellView& for_even = directions[Largest(directions, 1, 2)];
  const CellView& for_odd = directions[Largest(directions, 0, 2)];
  // A single trajectory has no odd half.
  if (&for_even == &for_odd || std::isnan(for_odd.MeanLoss(1, 2).all)) {
    return for_odd.Reported(for_odd.tally.Loss());
  }
  return Combine(0.5, for_even.MeanLoss(0, 2), 0.5, for_odd.MeanLoss(1, 2)).Jackknife();
}

}  // namespace

void DeriveRates(const PlanFacts& plan, Cells cells, Columns& columns) {
  const auto local = columns.Fits("local_slope");
  std::vector<RatePoint> points(plan.horizons);
  for (std::size_t first = 0; first < cells.size(); first += points.size()) {
    for (std::size_t h = 0; h < points.size(); ++h) {
      const CellView& cell = cells[first + h];
      points[h] = {static_cast<double>(cell.facts.horizon), cell.facts.average_cost,
                   cell.MeanLoss()};
    }
    local.Add({});
    for (std::size_t h = 1; h < points.size(); ++h) {
      const double scale = 1 / std::log(points[h].horizon / points[h - 1].horizon);
      const Estimate slope = Combine(scale, points[h].loss, -scale, points[h - 1].loss).Jackknife();
      local.Add(std::isfinite(slope.value) ? slope : Estimate());
    }
    const Rates rates = FitRates(points);
    columns.Fits("rate_exponent").Add(rates.exponent);
    columns.Fits("log_slope").Add(rates.in_log.slope);
    columns.Fits("sqrt_slope").Add(rates.in_sqrt.slope);
    columns.Of("log_intercept").push_back(rates.in_log.intercept);
    columns.Of("sqrt_intercept").push_back(rates.in_sqrt.intercept);
    columns.Of<std::string>("rate_verdict").emplace_back(rates.verdict);
  }
}

void DeriveWorstCases(const PlanFacts& plan, Cells cells, Columns& columns) {
  const auto worst = columns.Means("worst_case");
  auto& worst_directions = columns.Of<std::int64_t>("worst_case_direction");
  const std::size_t per_radius = plan.directions * plan.horizons;
  for (std::size_t first = 0; first < cells.size(); first += per_radius) {
    for (std::int64_t h = 0; h < plan.horizons; ++h) {
      std::vector<CellView> directions;
      for (std::size_t c = h; c < per_radius; c += plan.horizons) {
        directions.push_back(cells[first + c]);
      }
      worst.Add(CrossFitted(directions));
      worst_directions.push_back(static_cast<std::int64_t>(Largest(directions, 0, 1)));
    }
  }
}

}  // namespace regretta
