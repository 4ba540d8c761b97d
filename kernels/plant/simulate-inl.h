// A pack of trajectories through several passes at once. Each chunk of noise is drawn once, and
// every pass steps through it while it is still in the cache. In the single layout, each trajectory
// has control loops of its own.
#pragma once

#include <algorithm>
#include <list>
#include <memory_resource>

#include "kernels/plant/plant-inl.h"
#include "kernels/policies/policy-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Lines 3 to 10 of the paper's Algorithm 1, for any policy.
class ControlLoop {
 public:
  ControlLoop(const Pack& pack, const Pass& pass, Outcome& outcome)
      : pack_(pack),
        plant_(pack_, pass, outcome),
        policy_({pack.model, pass.policy, {pack.noise.seed, pack.first}, pass.truth.theta}),
        action_(policy_.Start()) {
    if (pass.policy.warmup.steps > 0) action_ = policy_.Update(WarmUp(pack, pass, action_));
  }

  // Goes on for as long as these draws last.
  void Run(const SharedNoise& noise, const SharedNoise::Draws& of_pack) {
    SharedNoise::Draws draws = noise.From(pack_.lane, of_pack);
    while (const std::optional<EpochData> data = plant_.Advance(action_, draws)) {
      action_ = policy_.Update(*data);
    }
  }

 private:
  Pack pack_;
  Plant plant_;
  Policy policy_;
  Action action_;
};

inline bool Simulate(const Pack& pack, std::span<const Pass> passes, std::span<Outcome> outcomes) {
  constexpr int kChunksPerReport = 256 * kActiveLanes;
  // A short run would spend a twentieth of its time in malloc.
  thread_local std::pmr::unsynchronized_pool_resource memory({0, 2 * sizeof(ControlLoop)});
  std::pmr::list<ControlLoop> loops(&memory);
  for (Pack part = pack; part.lane < pack.count;
       part.lane += kActiveLanes, part.first += kActiveLanes) {
    for (std::size_t p = 0; p < passes.size(); ++p)
      loops.emplace_back(part, passes[p], outcomes[p]);
  }
  std::int64_t steps = 0;
  for (const Pass& pass : passes) steps = std::max(steps, SharedSteps(pass));
  SharedNoise noise(pack, steps);
  for (std::int64_t chunks = 1; !pack.supervisor.Stopped(); ++chunks) {
    const SharedNoise::Draws draws = noise.Take();
    for (ControlLoop& loop : loops) loop.Run(noise, draws);
    if (noise.left() == 0) break;
    if (chunks % kChunksPerReport == 0) {
      pack.supervisor.Reached(1 - static_cast<double>(noise.left()) / static_cast<double>(steps));
    }
  }
  return !pack.supervisor.Stopped();
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
