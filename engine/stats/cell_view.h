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
  std::span<const EpochTally> epochs;  // of the whole pass; empty if nothing has run
  const RecordedTallies& recorded;     // of the whole pass
  std::size_t horizon;                 // the cell's place in its pass

  // An exact cell's tally holds its one answer, which has no error.
  [[nodiscard]] Estimate Reported(Estimate estimate) const {
    return {estimate.value, pass.exact && std::isfinite(estimate.value) ? 0 : estimate.error};
  }
};

// By policy, radius, direction and horizon.
using Cells = std::span<const CellView>;

// The statistics of this many cells are worth a task of their own.
inline constexpr std::size_t kCellsInPart = 64;

}  // namespace regretta
