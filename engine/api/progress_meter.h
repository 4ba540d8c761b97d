#pragma once

#include <algorithm>
#include <vector>

#include "engine/api/run.h"
#include "engine/plan/plan.h"
#include "engine/schedule/run_monitor.h"
#include "engine/store/checkpointer.h"

namespace regretta {

// The progress of the policies that had work left, each weighted by the cost of a trajectory.
class ProgressMeter {
 public:
  ProgressMeter(const Plan& plan, const Checkpointer& checkpointer, int processes)
      : checkpointer_(checkpointer), processes_(processes) {
    for (const BlockRange& range : checkpointer.Remaining()) {
      double cost = 0;
      for (const Pass& pass : plan.PassesOf(range.policy)) cost += pass.cost;
      costs_.emplace_back(range.policy, cost);
      all_costs_ += cost;
      work_before_ += cost * checkpointer.DoneAndGoal(range.policy).first;
    }
  }

  // Once this process has done that much work.
  [[nodiscard]] Progress After(double own_work) const {
    double goal = 0;
    for (const auto& [policy, cost] : costs_)
      goal += cost * checkpointer_.DoneAndGoal(policy).second;
    const double work = own_work * processes_;
    const double done = std::min(work_before_ + work, goal);
    const double each = std::max(all_costs_, 1.0);  // exact passes cost nothing
    Progress progress{done / each, goal / each, std::nullopt, ""};
    if (work > 0)
      progress.seconds_left = Seconds(Clock::now() - begun_).count() * (goal - done) / work;
    return progress;
  }

 private:
  const Checkpointer& checkpointer_;
  int processes_;
  std::vector<std::pair<int, double>> costs_;
  double all_costs_ = 0;
  double work_before_ = 0;
  Clock::time_point begun_ = Clock::now();
};

}  // namespace regretta
