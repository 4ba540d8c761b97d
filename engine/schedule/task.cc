#include "engine/schedule/task.h"

#include <algorithm>
#include <utility>

#include "engine/epoch_limit.h"
#include "engine/plan/custom.h"
#include "engine/plan/kernel_input.h"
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
          .thinned = !pass.shares.empty()};
}

int LanesOf(std::int64_t first, std::int64_t end) {
  return static_cast<int>(std::clamp<std::int64_t>(end - first, 0, kLanes));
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

// The built-in policies take each pack together, so that its noise is drawn once.
bool RunTogether(const Plan& plan, const kernels::Kernel& kernel, const Task& task,
                 TaskSupervisor& supervisor, Tallies& tallies) {
  const kernels::Model model = KernelModel(plan);
  const kernels::NoiseSource noise = KernelNoise(plan);
  const kernels::Layout& layout = kernel.For(model.states());
  const auto pass_at = [&](std::size_t k) -> const Pass& { return plan.passes[task.passes[k]]; };
  std::vector<kernels::Pass> inputs;
  std::vector<TallyCollector> collectors;
  double cost = 0;
  for (std::size_t k = 0; k < task.passes.size(); ++k) {
    inputs.push_back(KernelPass(plan, pass_at(k)));
    collectors.emplace_back(FormOf(plan, pass_at(k)), tallies[k]);
    cost += pass_at(k).cost;
  }
  std::vector<kernels::Outcome> outcomes;

  for (std::int64_t first = task.block.first; first < task.block.cut; first += kLanes) {
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (pass_at(k).shares.empty()) continue;
      inputs[k].thinned = true;
      inputs[k].epochs =
          std::span(plan.PolicyOf(pass_at(k)).epochs).first(ThinnedDepth(pass_at(k).shares, first));
    }
    const int lanes = LanesOf(first, task.block.cut);
    supervisor.Begin(cost * lanes);
    outcomes.clear();
    for (TallyCollector& collector : collectors) outcomes.push_back({collector, {first, lanes}});
    if (!layout.simulate({model, noise, first, supervisor, lanes}, inputs, outcomes)) return false;
  }
  return true;
}

// A custom policy's batch is simulated whole even if only part of it counts, so that its draws do
// not depend on the count. An exact pass has one answer, which the first lane holds.
bool RunAlone(const Plan& plan, const kernels::Kernel& kernel, const Pass& pass, Block block,
              TaskSupervisor& supervisor, PassTally& tally) {
  if (pass.exact) block = {0, 1, 1};
  supervisor.Begin(pass.cost * static_cast<double>(block.cut - block.first));
  kernels::Supervisor unstoppable;
  TallyCollector collector(FormOf(plan, pass), tally);
  return SimulatePass(plan, kernel, pass, KernelPass(plan, pass), block,
                      pass.exact ? unstoppable : supervisor, collector);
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

bool SimulatePass(const Plan& plan, const kernels::Kernel& kernel, const Pass& pass,
                  const kernels::Pass& input, Block block, kernels::Supervisor& supervisor,
                  kernels::Collector& collector) {
  const kernels::Model model = KernelModel(plan);
  const kernels::NoiseSource noise = KernelNoise(plan);
  std::vector<kernels::Outcome> outcomes;
  for (std::int64_t first = block.first; first < block.end; first += kLanes) {
    outcomes.push_back({collector, {first, LanesOf(first, block.cut)}});
  }
  const BatchPolicy policy(plan, pass, block.first, block.end);
  kernels::Pass attached = input;
  policy.AttachTo(attached.policy);
  kernel.For(model.states())
      .simulate({model, noise, block.first, supervisor, static_cast<int>(block.end - block.first)},
                {&attached, 1}, outcomes);
  return !supervisor.Stopped();
}

bool RunsAlone(const Plan& plan, const Pass& pass) {
  return pass.exact || plan.PolicyOf(pass).is_custom();
}

std::optional<Tallies> RunTask(const Plan& plan, const kernels::Kernel& kernel, const Task& task,
                               RunMonitor& monitor) {
  Tallies tallies(task.passes.size());
  TaskSupervisor supervisor(monitor);
  const Pass& pass = plan.passes[task.passes.front()];
  const bool finished = RunsAlone(plan, pass)
                            ? RunAlone(plan, kernel, pass, task.block, supervisor, tallies.front())
                            : RunTogether(plan, kernel, task, supervisor, tallies);
  if (!finished) return std::nullopt;
  supervisor.End();
  if (task.block.first == 0) std::ranges::for_each(tallies, NoteFirstLosses);
  return tallies;
}

}  // namespace regretta
