#include "engine/schedule/task.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "engine/plan/custom.h"
#include "engine/plan/kernel_input.h"

namespace regretta {
namespace {

using kernels::kLanes;

TallyForm FormOf(const Plan& plan, const Pass& pass) {
  return {.epochs = static_cast<int>(plan.PolicyOf(pass).epochs.size()),
          .quantiles = !pass.conditional,
          .keeps = plan.study.sampling.keep_trajectories,
          .thinned = !pass.shares.empty()};
}

int LanesOf(std::int64_t first, std::int64_t end) {
  return static_cast<int>(std::min<std::int64_t>(kLanes, end - first));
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

  // Begins a stretch that is worth that many trajectories of the whole study.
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
                 std::span<const std::size_t> places, TaskSupervisor& supervisor,
                 Tallies& tallies) {
  const kernels::Model model = KernelModel(plan);
  const kernels::NoiseSource noise = KernelNoise(plan);
  const kernels::Layout& layout = kernel.For(model.states());
  const auto pass_at = [&](std::size_t k) -> const Pass& {
    return plan.passes[task.passes[places[k]]];
  };
  std::vector<kernels::Pass> inputs;
  for (std::size_t k = 0; k < places.size(); ++k) inputs.push_back(KernelPass(plan, pass_at(k)));
  std::vector<kernels::Outcome> outcomes(inputs.size());
  const double share =
      task.share * static_cast<double>(places.size()) / static_cast<double>(task.passes.size());

  for (std::int64_t first = task.first; first < task.end; first += kLanes) {
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (pass_at(k).shares.empty()) continue;
      inputs[k].thinned = true;
      inputs[k].epochs =
          std::span(plan.PolicyOf(pass_at(k)).epochs).first(ThinnedDepth(pass_at(k).shares, first));
    }
    const int lanes = LanesOf(first, task.end);
    supervisor.Begin(share * lanes);
    if (!layout.simulate({model, noise, first, supervisor, lanes}, inputs, outcomes)) return false;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      tallies[places[k]].Add(FormOf(plan, pass_at(k)), outcomes[k], first, lanes);
    }
  }
  return true;
}

kernels::PerLane<double> Probe(const Plan& plan, const kernels::Kernel& kernel, const Pass& pass) {
  constexpr std::int64_t kMaxEpochs = 6;
  const Family& family = plan.study.system.family;
  const std::int64_t longest = 16 + 2 * (family.states() + family.inputs());
  const std::array horizon{std::min(plan.study.sampling.horizons.back(), kMaxEpochs * longest)};
  const std::int64_t shortest = std::max<std::int64_t>(horizon[0] / kMaxEpochs, 1);
  kernels::Pass input = KernelPass(plan, pass);
  input = {input.truth, input.policy, horizon};
  kernels::Schedule& schedule = input.policy.schedule;
  schedule.first_epoch = std::clamp(schedule.first_epoch, shortest, longest);
  schedule.min_epoch = std::clamp(schedule.min_epoch, shortest, longest);
  schedule.max_epoch = std::max(schedule.max_epoch, schedule.min_epoch);
  input.policy.warmup.steps = std::min(input.policy.warmup.steps, kMaxEpochs * longest);
  kernels::Supervisor unsupervised;
  const auto outcomes = SimulatePass(plan, kernel, pass, input, 0, kLanes, unsupervised);
  return outcomes.front().readings.front().loss;
}

}  // namespace

std::vector<kernels::Outcome> SimulatePass(const Plan& plan, const kernels::Kernel& kernel,
                                           const Pass& pass, const kernels::Pass& input,
                                           std::int64_t first, std::int64_t end,
                                           kernels::Supervisor& supervisor) {
  const kernels::Model model = KernelModel(plan);
  const kernels::NoiseSource noise = KernelNoise(plan);
  std::vector<kernels::Outcome> outcomes((end - first + kLanes - 1) / kLanes);
  const BatchPolicy policy(plan, pass, first, end);
  kernels::Pass attached = input;
  policy.AttachTo(attached.policy);
  kernel.For(model.states())
      .simulate({model, noise, first, supervisor, static_cast<int>(end - first)}, {&attached, 1},
                outcomes);
  if (supervisor.Stopped()) outcomes.clear();
  return outcomes;
}

std::optional<Tallies> RunTask(const Plan& plan, const kernels::Kernel& kernel, const Task& task,
                               RunMonitor& monitor) {
  Tallies tallies(task.passes.size());
  TaskSupervisor supervisor(monitor);
  std::vector<std::size_t> built_in;
  for (std::size_t k = 0; k < tallies.size(); ++k) {
    const Pass& pass = plan.passes[task.passes[k]];
    if (!plan.PolicyOf(pass).is_custom()) {
      built_in.push_back(k);
      continue;
    }
    supervisor.Begin(task.share * static_cast<double>(task.end - task.first) /
                     static_cast<double>(tallies.size()));
    const std::vector<kernels::Outcome> outcomes =
        SimulatePass(plan, kernel, pass, KernelPass(plan, pass), task.first, task.end, supervisor);
    if (outcomes.empty()) return std::nullopt;
    for (std::int64_t first = task.first; const kernels::Outcome& outcome : outcomes) {
      tallies[k].Add(FormOf(plan, pass), outcome, first, LanesOf(first, task.end));
      first += kLanes;
    }
  }
  if (!built_in.empty() && !RunTogether(plan, kernel, task, built_in, supervisor, tallies)) {
    return std::nullopt;
  }
  supervisor.End();
  return tallies;
}

Tallies ExactTallies(const Plan& plan, const kernels::Kernel& kernel) {
  Tallies tallies(plan.passes.size());
  tbb::parallel_for(std::size_t{0}, tallies.size(), [&](std::size_t p) {
    const Pass& pass = plan.passes[p];
    if (!pass.exact) return;
    kernels::Supervisor unsupervised;
    const auto outcomes =
        SimulatePass(plan, kernel, pass, KernelPass(plan, pass), 0, 1, unsupervised);
    tallies[p].Add(FormOf(plan, pass), outcomes.front(), 0, 1);
  });
  return tallies;
}

std::vector<double> ProbePolicies(const Plan& plan, const kernels::Kernel& kernel) {
  std::vector<double> losses(plan.study.policies.size() * kLanes);
  tbb::parallel_for(std::size_t{0}, plan.study.policies.size(), [&](std::size_t p) {
    std::ranges::copy(Probe(plan, kernel, plan.PassesOf(p).back()), &losses[p * kLanes]);
  });
  return losses;
}

}  // namespace regretta
