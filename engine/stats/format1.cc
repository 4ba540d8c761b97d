#include "engine/stats/format1.h"

#include "engine/stats/serial.h"

namespace regretta {
namespace {

PlanFacts FactsOfFormat1(const Dataset& results) {
  const auto size = [&](const char* axis) { return static_cast<std::int64_t>(results.Size(axis)); };
  PlanFacts facts{size("policy"), size("direction"), size("horizon"), {}};
  for (const CellIndex cell : results.Cells()) {
    PassFacts& pass = facts.passes.emplace_back();
    pass.exact = results.At<std::int64_t>("exact", cell) != 0;
    pass.conditional = pass.exact || results.Get("estimator") != "plain";
    for (std::size_t j = 0; j < results.Size("epoch"); ++j) {
      const std::int64_t start = results.At<std::int64_t>("epoch_start", cell.WithOther(j));
      if (start >= 0) pass.epoch_starts.push_back(start);
    }
    pass.cells = {{.horizon = results.At<std::int64_t>("horizon", cell),
                   .leapt = results.At<std::int64_t>("leapt", cell) != 0,
                   .average_cost = results.At("average_cost", cell),
                   .start_value = results.At("start_value", cell),
                   .horizon_offset = results.At("horizon_offset", cell)}};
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
  BlockTallies tallies;
  tallies.whole = TalliesOfFormat1(whole);
  tallies.tail = TalliesOfFormat1(tail);
  NamedLists lists = ListsOf(FactsOfFormat1(results), tallies);
  static const std::set<std::string_view> kInFormat1{
      "passes",           "cells",           "epochs",      "trajectories",  "diverged",
      "riccati_failures", "unstable_epochs", "loss",        "loss_less_end", "last_epoch_loss",
      "loss_batches",     "loss_histogram",  "kept_losses", "epoch_loss",    "visible_error",
      "parameter_error",  "gain_error",      "projected"};
  std::erase_if(lists, [](const auto& list) {
    return !list.first.starts_with("plan_") && !kInFormat1.contains(list.first);
  });
  return lists;
}

}  // namespace regretta
