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
  std::span<const int> passes;
  std::int64_t first = 0;  // trajectory
  std::int64_t end = 0;
  double share = 0;  // of the study's cost that falls on these passes
};

// A tally for each of the task's passes, or nothing if the monitor stopped it.
[[nodiscard]] std::optional<Tallies> RunTask(const Plan& plan, const kernels::Kernel& kernel,
                                             const Task& task, RunMonitor& monitor);

// The tallies that a run starts from: the answer in each exact pass, and nothing in the others.
[[nodiscard]] Tallies ExactTallies(const Plan& plan, const kernels::Kernel& kernel);

// For each policy in turn, the losses of one pack over at most six short epochs. They change if the
// policy's behaviour does. Results files store them, so this definition is part of their format.
[[nodiscard]] std::vector<double> ProbePolicies(const Plan& plan, const kernels::Kernel& kernel);

// Runs the trajectories first, ..., end − 1 of one pass, which the caller may have altered, and
// gives an outcome for each pack. They are one batch to a custom policy. There are none if
// the supervisor stopped them.
std::vector<kernels::Outcome> SimulatePass(const Plan& plan, const kernels::Kernel& kernel,
                                           const Pass& pass, const kernels::Pass& input,
                                           std::int64_t first, std::int64_t end,
                                           kernels::Supervisor& supervisor);

}  // namespace regretta
