// The true plant under a policy that chooses each input. An epoch is then one step.
#pragma once

#include <limits>

#include "kernels/plant/fixed_epoch-inl.h"
#include "kernels/plant/recorder-inl.h"
#include "kernels/plant/trace-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The input enters as v = u + K_θ x, so that the loss is formed without cancellation.
class SteppedPlant {
 public:
  SteppedPlant(const Pack& pack, const Pass& pass, TruePlant& truth, Outcome& outcome)
      : pack_(pack), pass_(pass), truth_(truth), recorder_(pack, pass, truth, outcome) {
    recorder_.BeginSteps();
  }

  [[nodiscard]] bool finished() const { return t_ == pass_.horizons.back(); }
  [[nodiscard]] double time() const { return static_cast<double>(t_); }

  void Advance(Turn& turn, NoiseChunk& draws) {
    EpochSums seen;
    if (turn.action.u.rows == 0) {  // the policy has yet to see x0
      if (pass_.policy.warmup.steps > 0) seen.path = WarmUpPath(turn.action);
    } else {
      if (draws.steps() == 0) return;
      Step(turn.action, draws.Take(1));
      if (finished()) return;
    }
    seen.end = rollout_.x();
    turn.data.emplace(pack_.model, turn.action, EpochData::Timing{t_ - 1, 1, time()},
                      truth_.coordinates.from, std::move(seen));
  }

 private:
  void Step(const Action& action, NoiseChunk draw) {
    recorder_.Record(action);
    const Mask all = !NoLane();
    if (Any(truth_.Outdated(time()))) ChangePlant();
    const Matrix& x = rollout_.x();
    s_.Place(0, 0, x);
    s_.Place(x.rows, 0, MulAdd(K_, x, action.u));
    if (pass_.tracer != nullptr) {
      constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
      ShowToTracer(pack_, pass_, truth_, all, s_, loop_, kNone * truth_.K, kNone * truth_.theta);
    }
    rollout_.StepWhere(all, s_, rollout_.Noise(draw));
    if (!All(recorder_.next_horizon() == static_cast<double>(++t_))) return;
    rollout_.Flush();
    recorder_.CountStep(t_ - 1);
    recorder_.Read(all, loop_.CostsOf(truth_, rollout_.Gram()), Dot(x, truth_.P * x));
  }

  void ChangePlant() {
    rollout_.Flush();
    loop_.ChangePlant(truth_, time(), rollout_.Gram(), truth_.K, Matrix::Identity(K_.rows));
    rollout_.Follow(loop_);
    K_ = truth_.K * truth_.coordinates.from;
  }

  // The warm-up that every other policy meets, a step at a time.
  Matrix WarmUpPath(Action& action) const {
    const StreamName name = BeginWarmUp(pack_, pass_, action);
    const int steps = static_cast<int>(action.until);
    const int n = pack_.model.states();
    const int m = pack_.model.inputs();
    FixedEpoch epoch(pass_, truth_, action, Matrix(truth_.x0), name);
    Stream noise(pack_.noise.distribution, name, n, steps);
    Stream eta({}, name.For(Purpose::kExploration, kWarmupEpoch), m, steps);
    Matrix path = Matrix::Zero(steps + 1, n + m);
    for (int t = 0;; ++t) {
      const Matrix x = truth_.coordinates.from * epoch.rollout().x();
      path.Place(t, 0, x.T());
      if (t == steps || pack_.supervisor.Stopped()) return path;
      const Matrix feedback = -1 * (action.K * x).T();
      path.Place(t, n, action.E.rows == 0 ? feedback : MatrixOf(eta.Take(1)) * action.E + feedback);
      epoch.RunTo(t + 1, noise, !NoLane(), pack_.supervisor);
    }
  }

  const Pack& pack_;
  const Pass& pass_;
  TruePlant& truth_;
  Recorder recorder_;
  Matrix K_ = truth_.K * truth_.coordinates.from;  // K_θ in the plant's coordinates
  ClosedLoop loop_{truth_, truth_.K, Matrix::Identity(K_.rows)};
  Rollout rollout_{truth_, loop_, Matrix(truth_.x0)};
  Matrix s_{loop_.H.cols, 1};
  std::int64_t t_ = 0;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
