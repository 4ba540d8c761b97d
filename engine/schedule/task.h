// The work of one thread at a time: some cells, over the trajectories of one block.
#pragma once

#include <span>

#include "engine/plan/plan.h"
#include "engine/schedule/watch.h"
#include "engine/stats/tally.h"
#include "kernels/kernel.h"

namespace regretta {

struct Task {
  std::span<const int> cells;
  std::int64_t first = 0;  // trajectory
  std::int64_t end = 0;
  double share = 0;  // of the study's cost that falls on these cells
};

// A tally for each of the task's cells, or nothing if the watch stopped it.
[[nodiscard]] std::optional<Tallies> Perform(const Plan& plan, const kernels::Kernel& kernel,
                                             const Task& task, Watch& watch);

// The tallies that a run starts from: the answer in each exact cell, and nothing in the others.
[[nodiscard]] Tallies ExactTallies(const Plan& plan, const kernels::Kernel& kernel);

}  // namespace regretta
