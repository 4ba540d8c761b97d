#include "engine/stats/derive.h"

#include <algorithm>
#include <array>

#include "engine/stats/cell_view.h"
#include "engine/stats/columns.h"
#include "engine/stats/comparisons.h"

namespace regretta {
namespace {

constexpr std::array kQuantileLevels{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99};

std::vector<CellView> CellsOf(const PlanFacts& plan, const Tallies& tallies) {
  static const CellTally nothing;
  std::vector<CellView> cells;
  for (std::size_t p = 0; p < plan.passes.size(); ++p) {
    const PassFacts& pass = plan.passes[p];
    const PassTally& tally = tallies.at(p);
    for (std::size_t h = 0; h < pass.cells.size(); ++h) {
      cells.push_back(
          {pass, pass.cells[h], tally.cells.empty() ? nothing : tally.cells.at(h), tally.epochs});
    }
  }
  return cells;
}

Estimate Shifted(Estimate estimate, double shift) {
  return {estimate.value + shift, estimate.error};
}

// Bellman loss + x0'P x0 − E x_T'P x_T.
Estimate CostRegret(const CellView& cell) {
  return Shifted(cell.Reported(cell.tally.LossLessEnd()), cell.facts.start_value);
}

void AppendQuantiles(const Histogram& histogram, std::vector<double>& column) {
  std::ranges::copy(histogram.Quantiles(kQuantileLevels), std::back_inserter(column));
}

void DeriveLosses(Cells cells, Columns& columns) {
  const auto loss = columns.Means("bellman_loss");
  const auto cost_regret = columns.Means("cost_regret");
  const auto regret = columns.Means("regret");
  auto& deviations = columns.Of("bellman_loss_std");
  auto& quantiles = columns.Of("bellman_loss_quantile");
  auto& worst = columns.Of<std::int64_t>("worst_trajectory");
  for (const CellView& cell : cells) {
    const Estimate cost = CostRegret(cell);
    loss.Add(cell.Reported(cell.tally.Loss()));
    cost_regret.Add(cost);
    regret.Add(Shifted(cost, cell.facts.horizon_offset));
    const bool has_spread = !cell.pass.conditional && cell.tally.diverged == 0;
    deviations.push_back(has_spread ? cell.tally.loss.StandardDeviation() : kNaN);
    AppendQuantiles(cell.tally.loss_histogram, quantiles);
    worst.push_back(cell.pass.exact ? -1 : static_cast<std::int64_t>(cell.tally.worst.index));
  }
}

// It needs the cost of every step. Its expectation is the cost regret.
void DeriveRealizedRegret(Cells cells, Columns& columns) {
  const auto means = columns.Means("realized_regret");
  auto& quantiles = columns.Of("realized_regret_quantile");
  for (const CellView& cell : cells) {
    if (cell.pass.conditional || cell.facts.leapt) {
      means.Add(cell.pass.exact ? CostRegret(cell) : Estimate());
      quantiles.insert(quantiles.end(), kQuantileLevels.size(), kNaN);
    } else {
      const bool diverged = cell.tally.diverged > 0;
      means.Add(diverged ? Estimate{kInfinity, kNaN} : cell.tally.realized_regret.Mean());
      AppendQuantiles(cell.tally.realized_regret_histogram, quantiles);
    }
  }
}

void DeriveFinalStates(Cells cells, Columns& columns) {
  auto& updates = columns.Of("updates_mean");
  const auto gain = columns.Means("final_gain_error");
  const auto parameter = columns.Means("final_parameter_error");
  for (const CellView& cell : cells) {
    updates.push_back(cell.tally.updates.Mean().value);
    gain.Add(cell.Reported(cell.tally.final_gain_error.Mean()));
    parameter.Add(cell.Reported(cell.tally.final_parameter_error.Mean()));
  }
}

void DeriveCounts(Cells cells, Columns& columns) {
  for (const auto& [name, count] : {std::pair("trajectories", &CellTally::trajectories),
                                    std::pair("diverged", &CellTally::diverged),
                                    std::pair("riccati_failures", &CellTally::riccati_failures),
                                    std::pair("unstable_epochs", &CellTally::unstable_epochs)}) {
    // An exact cell has no trajectories, and each shard tallies its one answer again.
    const double most_if_exact = count == &CellTally::trajectories ? 0 : 1;
    auto& counts = columns.Of<std::int64_t>(name);
    for (const CellView& cell : cells) {
      const double most = cell.pass.exact ? most_if_exact : kInfinity;
      counts.push_back(static_cast<std::int64_t>(std::min(cell.tally.*count, most)));
    }
  }
}

// Calls use(cell, start, tally) for each cell and each index of the axis. A cell has those epochs
// of its pass that start before its horizon, and the horizon cuts the last of them short.
void EachEpoch(Cells cells, std::size_t axis_size, auto use) {
  for (const CellView& cell : cells) {
    const std::vector<std::int64_t>& starts = cell.pass.epoch_starts;
    const std::size_t own = std::ranges::lower_bound(starts, cell.facts.horizon) - starts.begin();
    for (std::size_t j = 0; j < axis_size; ++j) {
      EpochTally epoch = j < std::min(own, cell.epochs.size()) ? cell.epochs[j] : EpochTally();
      if (j + 1 == own) epoch.loss = cell.tally.last_epoch_loss;
      use(cell, j < own ? starts[j] : -1, epoch);
    }
  }
}

void DeriveEpochs(Cells cells, std::size_t axis_size, Columns& columns) {
  auto& starts = columns.Of<std::int64_t>("epoch_start");
  const auto loss = columns.Means("epoch_loss");
  auto& counts = columns.Of<std::int64_t>("epoch_trajectories");
  auto& projected = columns.Of("projected_share");
  EachEpoch(cells, axis_size, [&](const CellView& cell, auto start, const EpochTally& epoch) {
    starts.push_back(start);
    loss.Add(Diverged(epoch.loss.mean) ? Estimate{kInfinity, kNaN}
                                       : cell.Reported(epoch.loss.Mean()));
    counts.push_back(cell.pass.exact ? 0 : static_cast<std::int64_t>(epoch.loss.count));
    projected.push_back(epoch.projected / epoch.loss.count);
  });

  for (const auto& error : {std::pair("visible_error", &EpochTally::visible_error),
                            std::pair("parameter_error", &EpochTally::parameter_error),
                            std::pair("gain_error", &EpochTally::gain_error)}) {
    const auto means = columns.Means(error.first);
    auto& roots = columns.Of(std::string(error.first) + "_rms");
    EachEpoch(cells, axis_size, [&](const CellView& cell, auto /*start*/, const EpochTally& epoch) {
      means.Add(cell.Reported((epoch.*error.second).Mean()));
      roots.push_back((epoch.*error.second).RootMeanSquare());
    });
  }
}

// It is never empty, as netCDF takes an axis of no entries for an unlimited one.
std::vector<std::int64_t> EpochAxis(const PlanFacts& plan) {
  std::size_t size = 1;
  for (const PassFacts& pass : plan.passes) size = std::max(size, pass.epoch_starts.size());
  return IndexLabels(size);
}

// Shards and ranks deliver their trajectories out of order, and policies need not have the same.
void DeriveKept(Cells cells, Dataset& results) {
  std::vector<std::int64_t> indices;
  for (const CellView& cell : cells) {
    if (&cell.facts != &cell.pass.cells.front()) continue;  // its pass's other cells have the same
    const std::vector<double>& pairs = cell.tally.kept;
    for (std::size_t k = 0; k < pairs.size(); k += 2) indices.push_back(std::llround(pairs[k]));
  }
  if (indices.empty()) return;
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());

  std::vector<double> losses(cells.size() * indices.size(), kNaN);
  for (std::size_t c = 0; c < cells.size(); ++c) {
    const std::vector<double>& pairs = cells[c].tally.kept;
    for (std::size_t k = 0; k + 1 < pairs.size(); k += 2) {
      const auto found = std::ranges::lower_bound(indices, std::llround(pairs[k]));
      losses.at(c * indices.size() + (found - indices.begin())) = pairs[k + 1];
    }
  }
  results.Set("trajectory", std::move(indices));
  results.Set("bellman_loss", std::move(losses));
}

}  // namespace

void Derive(const PlanFacts& plan, const Tallies& tallies, Dataset& results) {
  const std::vector<CellView> cells = CellsOf(plan, tallies);
  const std::vector<std::int64_t> epochs = EpochAxis(plan);
  results.Set("quantile", std::vector(kQuantileLevels.begin(), kQuantileLevels.end()));
  results.Set("epoch", epochs);
  Columns columns;
  columns.FillInParts(cells.size(), kCellsInPart, [&](auto first, auto end, Columns& part) {
    const Cells some = Cells(cells).subspan(first, end - first);
    DeriveLosses(some, part);
    DeriveRealizedRegret(some, part);
    DeriveFinalStates(some, part);
    DeriveCounts(some, part);
    DeriveEpochs(some, epochs.size(), part);
  });
  DeriveComparisons(plan, cells, columns);
  columns.MoveInto(results);
  DeriveKept(cells, results);
}

}  // namespace regretta
