// Whether a run may go on from the file that its output holds. Each function throws InputError if
// it may not, with the reason and what to do.
#pragma once

#include "engine/api/run.h"
#include "engine/store/checkpoint.h"

namespace regretta {

struct EarlierRun {
  Dataset results;
  Checkpoint checkpoint;
};

// The output's run, which must be of the same study and shard, under policies that behave as they
// do now. `settings` and `fresh` are those with which the run would start if there were no file.
[[nodiscard]] EarlierRun ReadEarlierRun(const Study& study, const RunOptions& options,
                                        const std::string& settings, const Checkpoint& fresh);

// Requires that new trajectories, tallied as `facts` says, can be added to those of `earlier`.
void RequireExtendable(const RunOptions& options, const Checkpoint& earlier,
                       const PlanFacts& facts);

}  // namespace regretta
