// The work of one thread at a time: some passes, over the trajectories of one block.
#pragma once

#include <span>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/schedule/run_monitor.h"
#include "engine/stats/tally.h"
#include "kernels/kernel.h"

namespace regretta {

// Exact passes and those of custom policies. The others can share their noise.
[[nodiscard]] bool RunsAlone(const Plan& plan, const Pass& pass);

struct Task {
  std::span<const int> passes;  // just one, if it runs alone
  Block block;
};

// A tally for each of the task's passes, or nothing if the monitor stopped it.
[[nodiscard]] std::optional<Tallies> RunTask(const Plan& plan, const kernels::Kernel& kernel,
                                             const Task& task, RunMonitor& monitor);

}  // namespace regretta
