// The work of one thread at a time: some passes, over the trajectories of one block.
#pragma once

#include <span>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/schedule/run_monitor.h"
#include "engine/stats/tally.h"
#include "kernels/kernel.h"

namespace regretta {

// What the tasks of one process share.
struct RunContext {
  const Plan& plan;
  const kernels::Kernel& kernel;
  int threads;
  RunMonitor& monitor;
};

// A tally for each of the passes, or nothing if the monitor stopped them. A pass that is exact, or
// of a custom policy, must be the only one.
[[nodiscard]] std::optional<Tallies> RunTask(const RunContext& context, std::span<const int> passes,
                                             Block block);

}  // namespace regretta
