#include "engine/schedule/task.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "engine/epoch_limit.h"
#include "engine/schedule/simulation.h"
#include "engine/stats/collector.h"

namespace regretta {
namespace {

using kernels::kLanes;

TallyForm FormOf(const Plan& plan, const Pass& pass) {
  const std::size_t epochs = plan.PolicyOf(pass).epochs.size();
  return {.horizons = plan.TruthOf(pass).horizons.size(),
          .epochs = epochs,
          .by_epoch = HasResultsByEpoch(plan.study.sampling.horizons.size(), epochs),
          .realized = !pass.conditional,
          .keeps = plan.study.sampling.keep_trajectories,
          .thinned = !pass.shares.empty(),
          .own_plants = plan.study.truth.by_trajectory()};
}

// Passes a task's progress on to the monitor, from within long trajectories too.
class TaskSupervisor final : public kernels::Supervisor {
 public:
  explicit TaskSupervisor(RunMonitor& monitor) : monitor_(monitor) {}

  [[nodiscard]] bool Stopped() const override { return monitor_.stopped(); }

  void Reached(double share) override {
    if (share <= share_) return;
    monitor_.AddWork(work_ * (share - std::exchange(share_, share)));
  }

  // Begins a stretch that is worth that much work.
  void Begin(double work) {
    unreported_ += work_ * (1 - std::exchange(share_, 0));
    work_ = work;
  }

  void End() {
    Begin(0);
    monitor_.AddWork(unreported_);
  }

 private:
  RunMonitor& monitor_;
  double work_ = 0;
  double share_ = 0;
  double unreported_ = 0;
};

// A built-in policy takes a pack at a time. A custom policy's batch is simulated whole even if only
// part of it counts, so that its draws do not depend on the count. An exact pass has one answer,
// which the first lane holds.
std::vector<Block> BatchesOf(const Plan& plan, const Pass& pass, const Block& block) {
  if (pass.exact) return {{0, 1, 1}};
  if (plan.PolicyOf(pass).is_custom()) return {block};
  std::vector<Block> packs;
  for (std::int64_t first = block.first; first < block.cut; first += kLanes) {
    const std::int64_t end = std::min(first + kLanes, block.cut);
    packs.push_back({first, end, end});
  }
  return packs;
}

// In block 0, each trajectory has a fold to itself.
void NoteFirstLosses(PassTally& tally) {
  for (const CellTally& cell : tally.cells) {
    for (int k = 0; k < cell.trajectories; ++k) {
      double& loss = tally.first_losses.emplace_back();
      for (const Folds& term : cell.LossTerms()) loss += term.sum[k];
    }
  }
}

}  // namespace

std::optional<Tallies> RunTask(const Plan& plan, const kernels::Kernel& kernel, const Task& task,
                               RunMonitor& monitor) {
  Tallies tallies(task.passes.size());
  std::deque<TallyCollector> collectors;
  Simulation simulation(plan, kernel);
  double cost = 0;
  for (std::size_t k = 0; k < tallies.size(); ++k) {
    const Pass& pass = plan.passes[task.passes[k]];
    simulation.Add(pass, KernelPass(plan, pass),
                   collectors.emplace_back(FormOf(plan, pass), tallies[k]));
    cost += pass.cost;
  }

  TaskSupervisor supervisor(monitor);
  kernels::Supervisor unstoppable;
  const Pass& pass = plan.passes[task.passes.front()];
  for (const Block& batch : BatchesOf(plan, pass, task.block)) {
    supervisor.Begin(cost * static_cast<double>(batch.cut - batch.first));
    if (!simulation.Run(batch, pass.exact ? unstoppable : supervisor)) return std::nullopt;
  }
  supervisor.End();
  if (task.block.first == 0) std::ranges::for_each(tallies, NoteFirstLosses);
  return tallies;
}

}  // namespace regretta
