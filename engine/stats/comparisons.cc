#include "engine/stats/comparisons.h"

#include <algorithm>
#include <cmath>

#include "engine/stats/rates.h"

namespace regretta {
namespace {

class CellMeans {
 public:
  CellMeans(const Tallies& tallies, const Dataset& results)
      : tallies_(tallies), exact_(results["exact"].all<std::int64_t>()) {}

  [[nodiscard]] std::size_t size() const { return tallies_.size(); }

  // The mean Bellman loss of a cell, over the batches b with b % step == first.
  [[nodiscard]] Replicates Of(std::size_t cell, int first = 0, int step = 1) const {
    const CellTally& tally = tallies_[cell];
    if (tally.diverged > 0 || exact_[cell] != 0) return Replicates::Exact(tally.Loss().value);
    return Replicates::MeanOf(tally.LossTerms(), first, step);
  }

  // The same over all batches, as the cell itself reports it.
  [[nodiscard]] Estimate Whole(std::size_t cell) const {
    return exact_[cell] != 0 ? Of(cell).Jackknife() : tallies_[cell].Loss();
  }

 private:
  const Tallies& tallies_;
  const std::vector<std::int64_t>& exact_;
};

void DeriveDifferences(const CellMeans& means, const Dataset& results, Columns& columns) {
  const std::size_t per_policy = means.size() / results.Size("policy");
  const auto differences = columns.Means("difference");
  for (std::size_t c = 0; c < means.size(); ++c) {
    differences.Add(Combine(1, means.Of(c), -1, means.Of(c % per_policy)).Jackknife());
  }
}

void DeriveRates(const CellMeans& means, const Dataset& results, Columns& columns) {
  const auto& horizons = results["horizon"].all<std::int64_t>();
  const auto& average_cost = results["average_cost"].all();
  const auto local = columns.Fits("local_slope");
  std::vector<RatePoint> points(horizons.size());
  for (std::size_t first = 0; first < means.size(); first += horizons.size()) {
    for (std::size_t h = 0; h < horizons.size(); ++h) {
      points[h] = {static_cast<double>(horizons[h]),
                   average_cost[(first + h) % average_cost.size()], means.Of(first + h)};
    }
    local.Add({});
    for (std::size_t h = 1; h < horizons.size(); ++h) {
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

// The place in `cells` of the largest mean over those batches.
std::size_t Largest(const CellMeans& means, const std::vector<std::size_t>& cells, int first,
                    int step) {
  std::vector<double> values;
  values.reserve(cells.size());
  for (const std::size_t cell : cells) values.push_back(means.Of(cell, first, step).all);
  return std::max_element(values.begin(), values.end()) - values.begin();
}

// The largest of several noisy means is biased upward. So the even batches choose the direction
// that the odd ones measure, and the other way round.
Estimate CrossFitted(const CellMeans& means, const std::vector<std::size_t>& cells) {
  const std::size_t for_even = cells[Largest(means, cells, 1, 2)];
  const std::size_t for_odd = cells[Largest(means, cells, 0, 2)];
  // A single trajectory has no odd half.
  if (for_even == for_odd || std::isnan(means.Of(for_odd, 1, 2).all)) {
    return means.Whole(for_odd);
  }
  return Combine(0.5, means.Of(for_even, 0, 2), 0.5, means.Of(for_odd, 1, 2)).Jackknife();
}

void DeriveWorstCases(const CellMeans& means, const Dataset& results, Columns& columns) {
  const std::size_t horizons = results.Size("horizon");
  std::vector<std::size_t> cells(results.Size("direction"));
  const auto worst = columns.Means("worst_case");
  auto& directions = columns.Of<std::int64_t>("worst_case_direction");
  for (std::size_t first = 0; first < means.size(); first += cells.size() * horizons) {
    for (std::size_t h = 0; h < horizons; ++h) {
      for (std::size_t d = 0; d < cells.size(); ++d) cells[d] = first + d * horizons + h;
      worst.Add(CrossFitted(means, cells));
      directions.push_back(static_cast<std::int64_t>(Largest(means, cells, 0, 1)));
    }
  }
}

}  // namespace

void DeriveComparisons(const Tallies& tallies, const Dataset& results, Columns& columns) {
  const CellMeans means(tallies, results);
  DeriveDifferences(means, results, columns);
  DeriveRates(means, results, columns);
  DeriveWorstCases(means, results, columns);
}

}  // namespace regretta
