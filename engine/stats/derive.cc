#include "engine/stats/derive.h"

#include <algorithm>
#include <set>

#include "engine/epoch_limit.h"
#include "engine/stats/cell_view.h"
#include "engine/stats/columns.h"
#include "engine/stats/comparisons.h"

namespace regretta {
namespace {

using kernels::kReadings;
using kernels::PlaceOf;
using kernels::Statistics;

std::vector<CellView> CellsOf(const PlanFacts& plan, const Tallies& tallies) {
  static const CellTally nothing;
  std::vector<CellView> cells;
  for (std::size_t p = 0; p < plan.passes.size(); ++p) {
    const PassFacts& pass = plan.passes[p];
    const PassTally& tally = tallies.at(p);
    const bool by_epoch = HasResultsByEpoch(plan.horizons, pass.epoch_starts.size());
    const auto starts = std::span(pass.epoch_starts).first(by_epoch ? pass.epoch_starts.size() : 0);
    for (std::size_t h = 0; h < pass.cells.size(); ++h) {
      cells.push_back({pass, pass.cells[h], tally.cells.empty() ? nothing : tally.cells.at(h),
                       tally, h, starts});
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

// The realized regret needs the cost of every step.
bool Lacks(const CellView& cell, std::size_t reading) {
  return reading == PlaceOf("realized_regret") && (cell.pass.conditional || cell.facts.leapt);
}

Estimate MeanOf(const CellView& cell, std::size_t reading) {
  if (reading == PlaceOf("bellman_loss")) return cell.Reported(cell.tally.Loss());
  // The cost regret is the realized regret's expectation, and a held gain has it exactly.
  const bool held_on_own_plants =
      cell.tally.with_own_offset.count > 0 && cell.tally.moments["updates"].Mean().value == 0;
  if (Lacks(cell, reading))
    return cell.pass.exact || held_on_own_plants ? CostRegret(cell) : Estimate();
  const bool of_path = kReadings[reading].statistics == Statistics::kPath;
  if (of_path && cell.tally.diverged > 0) return {kInfinity, kNaN};
  return cell.Reported(cell.tally.moments[reading].Mean());
}

// An exact cell's one answer is tallied again by each shard.
std::int64_t CountOf(const CellView& cell, double total) {
  return static_cast<std::int64_t>(cell.pass.exact ? std::min(total, 1.0) : total);
}

void DeriveReading(Cells cells, std::size_t r, std::span<const double> levels, Columns& columns) {
  const std::string name(kReadings[r].name);
  const Statistics statistics = kReadings[r].statistics;
  if (statistics == Statistics::kTotal) {
    auto& counts = columns.Of<std::int64_t>(name);
    for (const CellView& cell : cells) counts.push_back(CountOf(cell, cell.tally.totals[r]));
  }
  if (statistics >= Statistics::kMean) {
    const auto means = columns.Means(name);
    for (const CellView& cell : cells) means.Add(MeanOf(cell, r));
  }
  if (statistics >= Statistics::kQuantiles) {
    const auto quantiles = columns.Fits(name + "_quantile");
    for (const CellView& cell : cells) {
      for (const Estimate quantile : cell.tally.histograms[r].Quantiles(levels)) {
        quantiles.Add(Lacks(cell, r) ? Estimate() : cell.Reported(quantile));
      }
    }
  }
}

void DeriveFromLosses(Cells cells, Columns& columns) {
  const auto cost_regret = columns.Means("cost_regret");
  const auto regret = columns.Means("regret");
  auto& deviations = columns.Of("bellman_loss_std");
  auto& worst = columns.Of<std::int64_t>("worst_trajectory");
  auto& trajectories = columns.Of<std::int64_t>("trajectories");
  auto& diverged = columns.Of<std::int64_t>("diverged");
  for (const CellView& cell : cells) {
    const CellTally& tally = cell.tally;
    const Estimate cost = CostRegret(cell);
    cost_regret.Add(cost);
    const bool own_plants = tally.with_own_offset.count > 0 && tally.diverged == 0;
    const Estimate with_own_offsets = Shifted(tally.with_own_offset.Mean(), cell.facts.start_value);
    regret.Add(Shifted(own_plants ? with_own_offsets : cost, cell.facts.horizon_offset));
    const bool has_spread = !cell.pass.conditional && tally.diverged == 0;
    deviations.push_back(has_spread ? tally.moments["bellman_loss"].StandardDeviation() : kNaN);
    worst.push_back(cell.pass.exact ? -1 : static_cast<std::int64_t>(tally.worst.index));
    trajectories.push_back(cell.pass.exact ? 0 : static_cast<std::int64_t>(tally.trajectories));
    diverged.push_back(CountOf(cell, tally.diverged));
  }
}

void DeriveDifferences(Cells cells, Cells all, std::size_t policies, Columns& columns) {
  const auto differences = columns.Means("difference");
  for (const CellView& cell : cells) {
    const CellView& in_first_policy = all[(&cell - all.data()) % (all.size() / policies)];
    differences.Add(Difference(cell.MeanLoss(), in_first_policy.MeanLoss()));
  }
}

// NaN unless every trajectory that reached the horizon had the value by then. Those that had it
// early are no fair sample of the others.
Estimate RecordedMean(const CellView& cell, const std::string& name) {
  const auto found = cell.pass_tally.recorded.find(name);
  if (found == cell.pass_tally.recorded.end()) return {};
  const Moments& moments = found->second.at(cell.horizon);
  return moments.count == cell.tally.moments["updates"].count ? moments.Mean() : Estimate();
}

void DeriveRecorded(Cells cells, Columns& columns) {
  std::set<std::string> names;
  for (const CellView& cell : cells) {
    for (const auto& [name, by_horizon] : cell.pass_tally.recorded) names.insert(name);
  }
  for (const std::string& name : names) {
    const auto means = columns.Means(std::string(kRecordedPrefix) + name);
    for (const CellView& cell : cells) means.Add(RecordedMean(cell, name));
  }
}

// Calls use(cell, start, tally) for each cell and each index of the axis. A cell has those epochs
// of its pass that start before its horizon, and the horizon cuts the last of them short.
void EachEpoch(Cells cells, std::size_t axis_size, auto use) {
  for (const CellView& cell : cells) {
    const std::span<const std::int64_t> starts = cell.epoch_starts;
    const std::vector<EpochTally>& tallies = cell.pass_tally.epochs;
    const std::size_t own = std::ranges::lower_bound(starts, cell.facts.horizon) - starts.begin();
    for (std::size_t j = 0; j < axis_size; ++j) {
      EpochTally epoch = j < std::min(own, tallies.size()) ? tallies[j] : EpochTally();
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

// The indices of the trajectories that were kept, in order. Policies need not have run the same.
std::vector<std::int64_t> KeptTrajectories(Cells cells) {
  std::vector<std::int64_t> indices;
  for (const CellView& cell : cells) {
    if (cell.horizon > 0) continue;  // it has those of its pass's first cell
    const std::vector<double>& pairs = cell.tally.kept["bellman_loss"];
    for (std::size_t k = 0; k < pairs.size(); k += 2) indices.push_back(std::llround(pairs[k]));
  }
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

// Shards, ranks and the packs of a batch deliver their trajectories out of order.
std::vector<double> KeptValues(Cells cells, std::size_t r, std::span<const std::int64_t> indices) {
  std::vector<double> values(cells.size() * indices.size(), kNaN);
  for (std::size_t c = 0; c < cells.size(); ++c) {
    if (Lacks(cells[c], r)) continue;
    const std::vector<double>& pairs = cells[c].tally.kept[r];
    for (std::size_t k = 0; k + 1 < pairs.size(); k += 2) {
      const auto found = std::ranges::lower_bound(indices, std::llround(pairs[k]));
      values.at(c * indices.size() + (found - indices.begin())) = pairs[k + 1];
    }
  }
  return values;
}

void DeriveKept(Cells cells, Dataset& results) {
  const std::vector<std::int64_t> indices = KeptTrajectories(cells);
  if (indices.empty()) return;
  results.Set("trajectory", indices);
  for (std::size_t r = 0; r < kReadings.size(); ++r) {
    if (kReadings[r].statistics != Statistics::kPath) continue;
    // A file of an earlier format kept the losses alone.
    const auto is_whole = [r](const CellView& cell) {
      return cell.tally.kept[r].size() == cell.tally.kept["bellman_loss"].size();
    };
    if (!std::ranges::all_of(cells, is_whole)) continue;
    results.Set(kReadings[r].name, KeptValues(cells, r, indices));
  }
}

}  // namespace

void Derive(const PlanFacts& plan, const Tallies& tallies, Dataset& results) {
  const std::vector<CellView> cells = CellsOf(plan, tallies);
  const std::vector<double>& levels = results["quantile"].all();
  std::size_t epochs = 1;  // netCDF takes an axis of no entries for an unlimited one
  for (const CellView& cell : cells) epochs = std::max(epochs, cell.epoch_starts.size());
  results.Set("epoch", IndexLabels(epochs));

  Columns columns;
  // Each thread's part holds whole groups of the cells that are compared with each other.
  const auto in_groups_of = [&](std::size_t group, auto derive) {
    constexpr std::size_t kWorthATask = 64;
    const std::size_t size = (kWorthATask + group - 1) / group * group;
    columns.FillInParts(cells.size(), size, [&](auto first, auto end, Columns& part) {
      derive(plan, Cells(cells).subspan(first, end - first), part);
    });
  };
  in_groups_of(1, [&](const PlanFacts& /*plan*/, Cells some, Columns& part) {
    for (std::size_t r = 0; r < kReadings.size(); ++r) DeriveReading(some, r, levels, part);
    DeriveFromLosses(some, part);
    DeriveDifferences(some, cells, plan.policies, part);
    DeriveEpochs(some, epochs, part);
  });
  in_groups_of(plan.horizons, DeriveRates);
  in_groups_of(plan.directions * plan.horizons, DeriveWorstCases);
  DeriveRecorded(cells, columns);
  columns.MoveInto(results);
  DeriveKept(cells, results);
}

}  // namespace regretta
