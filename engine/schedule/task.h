// The work of one thread at a time: some passes, over the trajectories of one block.
#pragma once

#include <span>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/schedule/run_monitor.h"
#include "engine/stats/tally.h"
#include "kernels/kernel.h"

namespace regretta {

struct Task {
  std::span<const int> passes;  // just one, if it is exact or of a custom policy
  Block block;
};

// A tally for each of the task's passes, or nothing if the monitor stopped it.
[[nodiscard]] std::optional<Tallies> RunTask(const Plan& plan, const kernels::Kernel& kernel,
                                             const Task& task, RunMonitor& monitor);

}  // namespace regretta
