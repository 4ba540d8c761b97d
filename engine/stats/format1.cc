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

Tallies TalliesOfFormat1(std::string_view numbers) {
  const auto take = [&](auto&... members) { (serial::Take(numbers, members), ...); };
  Tallies tallies(serial::TakeCount(numbers, numbers.size()));
  for (PassTally& pass : tallies) {
    CellTally& cell = pass.cells.emplace_back();
    take(cell.trajectories, cell.diverged, cell.totals["riccati_failures"],
         cell.totals["unstable_epochs"], cell.moments["bellman_loss"], cell.loss_less_end);
    pass.epochs.resize(serial::TakeCount(numbers, numbers.size()));
    for (EpochTally& epoch : pass.epochs) {
      take(epoch.loss, epoch.visible_error, epoch.parameter_error, epoch.gain_error,
           epoch.projected);
      cell.last_epoch_loss = epoch.loss;
    }
    std::vector<double> bins;
    take(cell.terms, bins, cell.kept["bellman_loss"]);
    cell.histograms["bellman_loss"] = Histogram::FromBins(bins);
  }
  return tallies;
}

}  // namespace

NamedLists ListsOfFormat1(const Dataset& results, std::string_view whole, std::string_view tail) {
  NamedLists lists;
  BlockTallies tallies;
  tallies.whole = TalliesOfFormat1(whole);
  tallies.tail = TalliesOfFormat1(tail);
  AppendTo(lists, tallies);
  static const std::set<std::string_view> kInFormat1{
      "passes",           "cells",           "epochs",      "trajectories",  "diverged",
      "riccati_failures", "unstable_epochs", "loss",        "loss_less_end", "last_epoch_loss",
      "loss_batches",     "loss_histogram",  "kept_losses", "epoch_loss",    "visible_error",
      "parameter_error",  "gain_error",      "projected"};
  std::erase_if(lists, [](const auto& list) { return !kInFormat1.contains(list.first); });
  AppendTo(lists, FactsOfFormat1(results));
  return lists;
}

}  // namespace regretta
