#pragma once

#include <span>

#include "engine/stats/facts.h"
#include "engine/stats/tally.h"

namespace regretta {

// All that is known of one cell: its own facts and tally, and those of its pass.
struct CellView {
  const PassFacts& pass;
  const CellFacts& facts;
  const CellTally& tally;
  const PassTally& pass_tally;
  std::size_t horizon;  // the cell's place in its pass
  // The first step of each of the pass's epochs that has results of its own.
  std::span<const std::int64_t> epoch_starts;

  // An exact cell's tally holds its one answer, which has no error.
  [[nodiscard]] Estimate Reported(Estimate estimate) const {
    return {estimate.value, pass.exact && std::isfinite(estimate.value) ? 0 : estimate.error};
  }
  // The mean Bellman loss over the folds k with k % step == first.
  [[nodiscard]] Replicates MeanLoss(int first = 0, int step = 1) const {
    if (tally.diverged > 0 || pass.exact) return Replicates::Exact(tally.Loss().value);
    return Replicates::MeanOf(tally.LossTerms(), first, step);
  }
};

// By policy, radius, direction and horizon.
using Cells = std::span<const CellView>;

}  // namespace regretta
