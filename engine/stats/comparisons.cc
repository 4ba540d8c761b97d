#include "engine/stats/comparisons.h"

#include <algorithm>
#include <cmath>

#include "engine/stats/rates.h"

namespace regretta {
namespace {

// The mean Bellman loss of a cell, over the folds k with k % step == first.
Replicates MeanLoss(const CellView& cell, int first = 0, int step = 1) {
  if (cell.tally.diverged > 0 || cell.pass.exact) return Replicates::Exact(cell.tally.Loss().value);
  return Replicates::MeanOf(cell.tally.LossTerms(), first, step);
}

// Of `cells`, which start at the index `first`.
void DeriveDifferences(Cells first_policy, Cells cells, std::size_t first, Columns& columns) {
  const auto differences = columns.Means("difference");
  for (std::size_t c = 0; c < cells.size(); ++c) {
    const CellView& baseline = first_policy[(first + c) % first_policy.size()];
    differences.Add(Difference(MeanLoss(cells[c]), MeanLoss(baseline)));
  }
}

void DeriveRates(const PlanFacts& plan, Cells cells, Columns& columns) {
  const auto local = columns.Fits("local_slope");
  std::vector<RatePoint> points(plan.horizons);
  for (std::size_t first = 0; first < cells.size(); first += points.size()) {
    for (std::size_t h = 0; h < points.size(); ++h) {
      const CellView& cell = cells[first + h];
      points[h] = {static_cast<double>(cell.facts.horizon), cell.facts.average_cost,
                   MeanLoss(cell)};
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

// The direction with the largest mean over those folds.
std::size_t Largest(Cells directions, int first, int step) {
  std::vector<double> means;
  means.reserve(directions.size());
  for (const CellView& cell : directions) means.push_back(MeanLoss(cell, first, step).all);
  return std::max_element(means.begin(), means.end()) - means.begin();
}

// The largest of several noisy means is biased upward. So the even folds choose the direction
// that the odd ones measure, and the other way round.
Estimate CrossFitted(Cells directions) {
  const CellView& for_even = directions[Largest(directions, 1, 2)];
  const CellView& for_odd = directions[Largest(directions, 0, 2)];
  // A single trajectory has no odd half.
  if (&for_even == &for_odd || std::isnan(MeanLoss(for_odd, 1, 2).all)) {
    return for_odd.Reported(for_odd.tally.Loss());
  }
  return Combine(0.5, MeanLoss(for_even, 0, 2), 0.5, MeanLoss(for_odd, 1, 2)).Jackknife();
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

}  // namespace

void DeriveComparisons(const PlanFacts& plan, Cells cells, Columns& columns) {
  // Each part holds whole groups of the cells that are compared with each other.
  const auto in_groups_of = [&](std::size_t group, auto derive) {
    const std::size_t size = (kCellsInPart + group - 1) / group * group;
    columns.FillInParts(cells.size(), size, [&](auto first, auto end, Columns& part) {
      derive(cells.subspan(first, end - first), first, part);
    });
  };
  in_groups_of(1, [&](Cells some, std::size_t first, Columns& part) {
    DeriveDifferences(cells.first(cells.size() / plan.policies), some, first, part);
  });
  in_groups_of(plan.horizons, [&](Cells some, std::size_t /*first*/, Columns& part) {
    DeriveRates(plan, some, part);
  });
  in_groups_of(plan.directions * plan.horizons,
               [&](Cells some, std::size_t /*first*/, Columns& part) {
                 DeriveWorstCases(plan, some, part);
               });
}

}  // namespace regretta
