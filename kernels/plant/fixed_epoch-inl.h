// An epoch whose length is known when it begins, as a timetable's and a warm-up's is.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include "kernels/kernel.h"

#include "kernels/plant/rollout-inl.h"
#include "kernels/policies/policy-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class FixedEpoch {
 public:
  FixedEpoch(const Pass& pass, const TruePlant& truth, const Action& action, const Matrix& x,
             const StreamName& stream)
      : loop_(truth, action.K, action.E),
        rollout_(truth, loop_, x, Clock::kCommon),
        drops_first_(action.drops_first) {
    if (loop_.added() == 0) return;
    eta_.emplace(Distribution{}, stream.For(Purpose::kExploration, stream.epoch), loop_.added(),
                 std::min(action.until, pass.horizons.back() + pass.policy.warmup.steps));
  }

  [[nodiscard]] const ClosedLoop& loop() const { return loop_; }
  [[nodiscard]] const Rollout& rollout() const { return rollout_; }
  [[nodiscard]] std::int64_t age() const { return age_; }
  [[nodiscard]] bool drops_first() const { return drops_first_; }

  // As ClosedLoop::ChangePlant.
  void ChangePlant(TruePlant& truth, double time, const Matrix& gram, const Action& action) {
    loop_.ChangePlant(truth, time, gram, action.K, action.E);
    rollout_.Follow(loop_);
  }

  // Takes steps from the front of the chunk, until it runs out or the epoch is that old.
  void RunTo(std::int64_t age, NoiseChunk& draws) {
    while (draws.steps() > 0 && age_ < age) {
      const bool dropped = drops_first_ && age_ == 0;
      const std::int64_t most = dropped ? 1 : std::min<std::int64_t>(age - age_, draws.steps());
      const Chunk<float> eta = eta_ ? eta_->Take(most) : Chunk<float>();
      const NoiseChunk taken = draws.Take(eta_ ? eta.steps : most);
      if (dropped) {
        rollout_.StepAndDrop(!NoLane(), Matrix(Beside(rollout_.x().T(), MatrixOf(eta)).T()), taken);
      } else {
        rollout_.Run(taken, eta);
      }
      age_ += taken.steps();
    }
  }

  // The same on noise of its own. Lanes outside `needed` may be left behind.
  void RunTo(std::int64_t age, Stream& noise, const Mask& needed, const Supervisor& supervisor) {
    while (age_ < age && !supervisor.Stopped()) {
      NoiseChunk draws{noise.Take(age - age_)};
      RunTo(age, draws);
      // A lane that has overflowed has diverged, however long the epoch goes on.
      if (!Any(needed & (SquaredNorm(rollout_.x()) <= std::numeric_limits<double>::max()))) return;
    }
  }

 private:
  ClosedLoop loop_;
  Rollout rollout_;
  bool drops_first_;
  std::int64_t age_ = 0;
  std::optional<Stream> eta_;
};

// Makes the action that of the warm-up, and returns the name of the warm-up's noise.
inline StreamName BeginWarmUp(const Pack& pack, const Pass& pass, Action& action) {
  const auto& [steps, exploration_std, gain, shape] = pass.policy.warmup;
  action.K = Matrix(gain);
  action.E = exploration_std > 0 ? exploration_std * Diagonal(shape, gain.rows) : Matrix();
  action.until = steps;
  return {pack.noise.seed, pack.first, Purpose::kEpochProcess, kWarmupEpoch};
}

// The steps before t = 0, whose data count and whose loss does not. The state then returns to x0.
inline void WarmUp(const Pack& pack, const Pass& pass, const TruePlant& truth, Turn& turn) {
  const StreamName name = BeginWarmUp(pack, pass, turn.action);
  const std::int64_t steps = turn.action.until;
  FixedEpoch epoch(pass, truth, turn.action, Matrix(pass.truth.x0), name);
  Stream noise(pack.noise.distribution, name, pack.model.states(), steps);
  epoch.RunTo(steps, noise, !NoLane(), pack.supervisor);
  EpochSums sums = epoch.rollout().Sums();
  sums.next_gram = sums.NextGram();
  sums.end = Matrix(pass.truth.x0);
  turn.data.emplace(pack.model, turn.action,
                    EpochData::Timing{kWarmupEpoch, static_cast<double>(steps), 0},
                    pass.truth.coordinates.from, std::move(sums));
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
