#include "engine/stats/format1.h"

#include "engine/stats/serial.h"

namespace regretta {
namespace {

PlanFacts FactsOfFormat1(const Dataset& results) {
  const auto size = [&](const char* axis) { return static_cast<std::int64_t>(results.Size(axis)); };
  PlanFacts facts{size("policy"), size("direction"), size("horizon"), {}};
  const auto& exact = results["exact"].all<std::int64_t>();
  const auto starts = std::span(results["epoch_start"].all<std::int64_t>());
  const std::size_t epochs = results.Size("epoch");
  for (std::size_t c = 0; c < exact.size(); ++c) {
    // These variables lack some leading axes of a cell, so their values repeat.
    const auto repeating = [c](const auto& values) { return values[c % values.size()]; };
    PassFacts& pass = facts.passes.emplace_back();
    pass.exact = exact[c] != 0;
    pass.conditional = pass.exact || results.Get("estimator") != "plain";
    for (const std::int64_t start : starts.subspan(c * epochs, epochs)) {
      if (start >= 0) pass.epoch_starts.push_back(start);
    }
    pass.cells = {{.horizon = repeating(results["horizon"].all<std::int64_t>()),
                   .leapt = results["leapt"].all<std::int64_t>()[c] != 0,
                   .average_cost = repeating(results["average_cost"].all()),
                   .start_value = repeating(results["start_value"].all()),
                   .horizon_offset = repeating(results["horizon_offset"].all())}};
  }
  return facts;
}

Tallies TalliesOfFormat1(std::span<const double> numbers) {
  const auto take = [&](auto&... members) { (serial::Take(numbers, members), ...); };
  Tallies tallies(serial::TakeCount(numbers, numbers.size()));
  for (PassTally& pass : tallies) {
    CellTally& cell = pass.cells.emplace_back();
    take(cell.trajectories, cell.diverged, cell.riccati_failures, cell.unstable_epochs, cell.loss,
         cell.loss_less_end);
    pass.epochs.resize(serial::TakeCount(numbers, numbers.size()));
    for (EpochTally& epoch : pass.epochs) {
      take(epoch.loss, epoch.visible_error, epoch.parameter_error, epoch.gain_error,
           epoch.projected);
      cell.last_epoch_loss = epoch.loss;
    }
    std::vector<double> bins;
    take(cell.terms, bins, cell.kept);
    cell.loss_histogram = Histogram::FromBins(bins);
  }
  return tallies;
}

}  // namespace

NamedLists ListsOfFormat1(const Dataset& results, std::span<const double> whole,
                          std::span<const double> tail) {
  NamedLists lists;
  AppendTo(lists, FactsOfFormat1(results));
  BlockTallies tallies;
  tallies.whole = TalliesOfFormat1(whole);
  tallies.tail = TalliesOfFormat1(tail);
  AppendTo(lists, tallies);
  for (const char* later :
       {"realized_regret", "realized_regret_histogram", "updates", "final_gain_error",
        "final_parameter_error", "worst_trajectory", kFirstLossesName}) {
    lists.erase(later);
  }
  return lists;
}

}  // namespace regretta
