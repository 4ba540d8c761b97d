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

// The statistics add the start value and the horizon offset of the plant that stands for them all,
// so a trajectory with a plant of its own brings that plant's difference from those.
class TaskCollector final : public TallyCollector {
 public:
  TaskCollector(const Plan& plan, const Pass& pass, const Simulation& simulation, PassTally& tally)
      : TallyCollector(FormOf(plan, pass), tally),
        common_(plan.truths.front()),
        plants_(simulation.own_plants()) {}

  void AddReading(kernels::UsedLanes used, std::size_t horizon,
                  const kernels::Reading& reading) override {
    if (!plants_) return TallyCollector::AddReading(used, horizon, reading);
    kernels::Reading own = reading;
    for (int lane = 0; lane < used.lanes; ++lane) {
      const std::int64_t k = used.first - plants_->first + lane;
      own["end_value"][lane] -= plants_->start_values[k] - common_.start_value;
      own["own_offset"][lane] =
          plants_->horizon_offsets(k, horizon) - common_.horizon_offsets[horizon];
      own["redrawn_plants"][lane] = plants_->redraws[k];
      own["unstabilized_plants"][lane] = plants_->unstabilized[k] ? 1 : 0;
    }
    TallyCollector::AddReading(used, horizon, own);
  }

 private:
  const TruePlant& common_;
  const std::optional<OwnPlants>& plants_;
};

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

std::optional<Tallies> RunTask(const RunContext& context, std::span<const int> passes,
                               Block block) {
  const Plan& plan = context.plan;
  Tallies tallies(passes.size());
  std::deque<TaskCollector> collectors;
  Simulation simulation(plan, context.kernel);
  double cost = 0;
  for (std::size_t k = 0; k < tallies.size(); ++k) {
    const Pass& pass = plan.passes[passes[k]];
    simulation.Add(pass, KernelPass(plan, pass),
                   collectors.emplace_back(plan, pass, simulation, tallies[k]));
    cost += pass.cost;
  }

  TaskSupervisor supervisor(context.monitor);
  kernels::Supervisor unstoppable;
  const Pass& pass = plan.passes[passes.front()];
  for (const Block& batch : BatchesOf(plan, pass, block)) {
    supervisor.Begin(cost * static_cast<double>(batch.cut - batch.first));
    if (!simulation.Run(batch, pass.exact ? unstoppable : supervisor)) return std::nullopt;
  }
  supervisor.End();
  if (block.first == 0) std::ranges::for_each(tallies, NoteFirstLosses);
  return tallies;
}

}  // namespace regretta
