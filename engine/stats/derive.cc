#include "engine/stats/derive.h"

#include <algorithm>
#include <array>

#include "engine/stats/columns.h"
#include "engine/stats/comparisons.h"

namespace regretta {
namespace {

constexpr std::array kQuantileLevels{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99};

// An exact cell's tally holds its one answer, which has no error.
Estimate Settled(Estimate estimate, bool exact) {
  return {estimate.value, exact && std::isfinite(estimate.value) ? 0 : estimate.error};
}

Estimate Shifted(Estimate estimate, double shift) {
  return {estimate.value + shift, estimate.error};
}

// Cost regret = Bellman loss + x0'P x0 − E x_T'P x_T, and regret = cost regret + T·J − V*_T.
void DeriveTotals(const Tallies& tallies, const Dataset& results, Columns& columns) {
  const auto& exact = results["exact"].all<std::int64_t>();
  const auto& start_value = results["start_value"].all();
  const auto& horizon_offset = results["horizon_offset"].all();
  const bool plain = results.Get("estimator") == "plain";
  const auto loss = columns.Means("bellman_loss");
  const auto cost_regret = columns.Means("cost_regret");
  const auto regret = columns.Means("regret");
  auto& deviations = columns.Of("bellman_loss_std");
  auto& quantiles = columns.Of("bellman_loss_quantile");
  for (std::size_t c = 0; c < tallies.size(); ++c) {
    const CellTally& tally = tallies[c];
    const std::size_t truth = c % start_value.size();
    const Estimate cost = Shifted(Settled(tally.LossLessEnd(), exact[c] != 0), start_value[truth]);
    loss.Add(Settled(tally.Loss(), exact[c] != 0));
    cost_regret.Add(cost);
    regret.Add(Shifted(cost, horizon_offset[truth]));
    const bool spread = plain && exact[c] == 0 && tally.diverged == 0;
    deviations.push_back(spread ? tally.loss.StandardDeviation() : kNaN);
    for (const double value : tally.histogram.Quantiles(kQuantileLevels))
      quantiles.push_back(value);
  }

  for (const auto& [name, count] : {std::pair("trajectories", &CellTally::trajectories),
                                    std::pair("diverged", &CellTally::diverged),
                                    std::pair("riccati_failures", &CellTally::riccati_failures),
                                    std::pair("unstable_epochs", &CellTally::unstable_epochs)}) {
    auto& counts = columns.Of<std::int64_t>(name);
    for (std::size_t c = 0; c < tallies.size(); ++c) {
      // An exact cell has no trajectories, and its one answer is tallied again by each shard.
      const double most = exact[c] == 0 ? kInfinity : (count == &CellTally::trajectories ? 0 : 1);
      counts.push_back(static_cast<std::int64_t>(std::min(tallies[c].*count, most)));
    }
  }
}

void DeriveEpochs(const Tallies& tallies, const Dataset& results, Columns& columns) {
  const auto& exact = results["exact"].all<std::int64_t>();
  const auto each_epoch = [&, epochs = results.Size("epoch")](auto use) {
    for (std::size_t c = 0; c < tallies.size(); ++c) {
      for (std::size_t j = 0; j < epochs; ++j) {
        use(j < tallies[c].epochs.size() ? tallies[c].epochs[j] : EpochTally(), exact[c] != 0);
      }
    }
  };

  const auto loss = columns.Means("epoch_loss");
  auto& counts = columns.Of<std::int64_t>("epoch_trajectories");
  auto& projected = columns.Of("projected_share");
  each_epoch([&](const EpochTally& epoch, bool is_exact) {
    const bool diverged = !(std::abs(epoch.loss.mean) <= kDivergedLoss);
    loss.Add(diverged ? Estimate{kInfinity, kNaN} : Settled(epoch.loss.Mean(), is_exact));
    counts.push_back(is_exact ? 0 : static_cast<std::int64_t>(epoch.loss.count));
    projected.push_back(epoch.projected / epoch.loss.count);
  });

  for (const auto& error : {std::pair("visible_error", &EpochTally::visible_error),
                            std::pair("parameter_error", &EpochTally::parameter_error),
                            std::pair("gain_error", &EpochTally::gain_error)}) {
    const auto means = columns.Means(error.first);
    auto& roots = columns.Of(std::string(error.first) + "_rms");
    each_epoch([&](const EpochTally& epoch, bool is_exact) {
      means.Add(Settled((epoch.*error.second).Mean(), is_exact));
      roots.push_back((epoch.*error.second).RootMeanSquare());
    });
  }
}

// Shards and ranks deliver their trajectories out of order.
void DeriveKept(const Tallies& tallies, Dataset& results) {
  const std::vector<double>& first = tallies.front().kept;
  if (first.empty()) return;
  std::vector<std::pair<std::int64_t, std::size_t>> order;
  for (std::size_t k = 0; k < first.size(); k += 2) order.emplace_back(first[k], k + 1);
  std::sort(order.begin(), order.end());

  std::vector<std::int64_t> indices;
  indices.reserve(order.size());
  for (const auto& [index, place] : order) indices.push_back(index);
  std::vector<double> losses;
  losses.reserve(tallies.size() * order.size());
  for (const CellTally& tally : tallies) {
    for (const auto& [index, place] : order) losses.push_back(tally.kept.at(place));
  }
  results.Set("trajectory", std::move(indices));
  results.Set("bellman_loss", std::move(losses));
}

}  // namespace

void Derive(const Tallies& tallies, Dataset& results) {
  results.Set("quantile", std::vector(kQuantileLevels.begin(), kQuantileLevels.end()));
  Columns columns;
  DeriveTotals(tallies, results, columns);
  DeriveEpochs(tallies, results, columns);
  DeriveComparisons(tallies, results, columns);
  columns.MoveInto(results);
  DeriveKept(tallies, results);
}

}  // namespace regretta
