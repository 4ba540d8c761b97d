// The true plant under a policy that watches every step: for the determinant trigger, for a
// safeguard, or to be traced. Each trajectory keeps its own clock. One whose epoch has ended waits
// for the others, so that a single update serves the whole pack.
#pragma once

#include <algorithm>
#include <optional>

#include "kernels/kernel.h"

#include "kernels/noise/lane_stream-inl.h"
#include "kernels/plant/determinant-inl.h"
#include "kernels/plant/fixed_epoch-inl.h"
#include "kernels/plant/recorder-inl.h"
#include "kernels/plant/trace-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Noise is a LaneStream or a Recording.
template <class Noise>
class StaggeredPlant {
 public:
  StaggeredPlant(const Pack& pack, const Pass& pass, TruePlant& truth, Outcome& outcome,
                 Noise noise)
      : pack_(pack),
        pass_(pass),
        truth_(truth),
        recorder_(pack, pass, truth, outcome),
        noise_(std::move(noise)),
        x_(pass.truth.x0) {
    if (!pass.policy.schedule.triggered()) return;
    // λI for z = (x, u) is λ C C' for z = (x, u + K0 x).
    prior_ = pass.policy.schedule.trigger_ridge * Outer(Shear(Matrix(pack.model.K0)));
    zz_ = Matrix::Zero(prior_.rows, prior_.rows);
  }

  [[nodiscard]] bool finished() const { return All(recorder_.finished()); }
  [[nodiscard]] double time() const { return Smallest(time_); }

  // Its trajectories draw their own noise.
  void Advance(Turn& turn, const auto& /*draws*/) {
    if (std::exchange(warms_up_, false)) {
      recorder_.Record(turn.action);
      WarmUp(pack_, pass_, truth_, turn);
    } else {
      Play(turn);
    }
    if (!turn.data || zz_.rows == 0) return;
    zz_ = turn.data->Discounted(std::move(zz_));
    zz_ += turn.data->AboutNominalGain().zz;
  }

 private:
  // Plays the action until each trajectory has met its end.
  void Play(Turn& turn) {
    const Action& action = turn.action;
    truth_.MoveTo(time_);
    Epoch epoch(*this, action);
    recorder_.BeginEpoch(index_, action, epoch.loop);
    const bool may_stride = !pass_.policy.safeguard && pass_.tracer == nullptr;
    while (Any(epoch.running) && !pack_.supervisor.Stopped()) {
      if (may_stride) TakeStrides(epoch);
      TakeSteps(epoch);
      ReadWhereDue(epoch);
      ChangeWhereDue(epoch);
      stride_ = std::max(stride_, StrideFor(epoch));
    }

    EpochSums sums = epoch.rollout.Sums();
    recorder_.EndEpoch(epoch.loop.CostsOf(truth_, sums.whole_gram));
    if (finished()) return;
    x_ = sums.end;
    stride_ = StrideFor(epoch);
    turn.data.emplace(
        pack_.model, action,
        EpochData::Timing{index_++, epoch.age, time_, pass_.policy.schedule.forgetting},
        truth_.coordinates.from, std::move(sums), pass_.policy.safeguard.has_value());
  }

  // The steps that are drawn at a time follow the length of the last epoch.
  static constexpr int kShortStride = 8;
  static constexpr int kLongStride = 16;

  // The epoch under way. A safeguard makes v the whole of what is added to −K x.
  struct Epoch {
    Epoch(const StaggeredPlant& plant, const Action& played)
        : action(played),
          E(plant.pass_.policy.safeguard ? Matrix::Identity(played.K.rows) : played.E),
          loop(plant.truth_, played.K, E),
          rollout(plant.truth_, loop, plant.x_),
          running(!plant.recorder_.finished()) {
      const Pack& pack = plant.pack_;
      if (action.E.rows > 0) {
        eta.emplace(Distribution{},
                    StreamName{pack.noise.seed, pack.first, Purpose::kExploration, plant.index_},
                    action.E.cols);
      }
      if (plant.zz_.rows > 0) {
        ratio.emplace(plant.prior_ + plant.zz_,
                      ToStateAndInput(plant.truth_.coordinates.from, action.K, E, pack.model.K0));
      }
    }

    const Action& action;
    Matrix E;
    ClosedLoop loop;
    Rollout rollout;
    Mask running;
    Lanes age = 0;
    std::optional<LaneStream> eta;
    std::optional<DeterminantRatio> ratio;
  };

  [[nodiscard]] int StrideFor(const Epoch& epoch) const {
    const int longest = ChunkSteps(std::max(pack_.model.states(), pack_.model.inputs()));
    return static_cast<int>(std::clamp<double>(Largest(epoch.age) / 4, kShortStride, longest));
  }

  // The steps that each lane has before its next horizon or change of plant, or the last that the
  // epoch may take.
  [[nodiscard]] Lanes Room(const Epoch& epoch) const {
    const Lanes left = static_cast<double>(epoch.action.until) - epoch.age;
    return Select(epoch.running, Min(Min(recorder_.next_horizon(), truth_.until()) - time_, left),
                  0);
  }

  void Spend(Epoch& epoch, const Lanes& steps) {
    noise_.Advance(steps);
    if (epoch.eta) epoch.eta->Advance(steps);
    epoch.age = epoch.age + steps;
    time_ = time_ + steps;
  }

  // Takes whole strides at full speed. The determinant only rises, so it is tested once a stride. A
  // lane stops before the stride in which it would trigger, or pass a horizon.
  void TakeStrides(Epoch& epoch) {
    const int stride = static_cast<int>(Largest(Min(Room(epoch), stride_)));
    if (stride < kLongStride) return;
    const auto too_young = static_cast<double>(pass_.policy.schedule.min_epoch - stride);
    Mask striding = stride <= Room(epoch);
    while (Any(striding) && !pack_.supervisor.Stopped()) {
      Rollout further = epoch.rollout;
      further.Run(noise_.Peek(stride), epoch.eta ? epoch.eta->Peek(stride) : Chunk<float>());
      if (epoch.ratio) {
        const Lanes ratio = epoch.ratio->After(further.Gram());
        striding = striding & ((ratio <= 2 - 1e-6) | (epoch.age < too_young) |
                               Exploded(SquaredNorm(epoch.rollout.x())));
      }
      epoch.rollout.Adopt(striding, std::move(further));
      Spend(epoch, Select(striding, stride, 0));
      striding = striding & (stride <= Room(epoch));
    }
    if (epoch.ratio) epoch.ratio->Resume(epoch.rollout.Gram());
  }

  // Takes up to one stride, a step at a time.
  void TakeSteps(Epoch& epoch) {
    const bool dropped = epoch.action.drops_first && All(epoch.age == 0);
    const Lanes room = Min(Room(epoch), dropped ? 1 : stride_);
    Mask live = 0 < room;
    if (!Any(live)) return;
    const Lanes too_young = static_cast<double>(pass_.policy.schedule.min_epoch) - epoch.age;
    auto draws = noise_.Peek(static_cast<int>(Largest(room)));
    const Chunk<float> eta = epoch.eta ? epoch.eta->Peek(draws.steps) : Chunk<float>();
    const int n = x_.rows;
    Matrix s(epoch.loop.H.cols, 1);
    Lanes taken = 0;
    for (int t = 0; Any(live); ++t) {
      for (int i = 0; i < n; ++i) s(i, 0) = Select(live, epoch.rollout.x()(i, 0), 0);
      for (int i = 0; i < s.rows - n; ++i) {
        s(n + i, 0) = epoch.eta ? Select(live, Load(eta.z[t * eta.width + i]), 0) : 0;
      }
      const Mask guarded = pass_.policy.safeguard ? Guard(epoch.action, live, s) : NoLane();
      if (pass_.tracer != nullptr) Trace(epoch, live, guarded, s);
      if (dropped) {
        epoch.rollout.StepAndDrop(live, s, draws.Take(1));
      } else {
        epoch.rollout.StepWhere(live, s, draws.Take(1));
      }
      taken = taken + Indicator(live);
      if (epoch.ratio) {
        epoch.running = epoch.running & !(live & (2 < epoch.ratio->Add(s)) & (too_young <= taken));
      }
      live = live & epoch.running & (taken < room);
    }
    epoch.rollout.Flush();
    Spend(epoch, taken);
  }

  // Turns the η in s into v, and returns the lanes in which the safeguard plays this step.
  Mask Guard(const Action& action, const Mask& live, Matrix& s) {
    const auto& [state_norm, steps, gain] = *pass_.policy.safeguard;
    const int n = x_.rows;
    const Matrix x = truth_.coordinates.from * s.Rows(0, n);
    const Mask passed = (state_norm * state_norm < SquaredNorm(x)) & (guard_steps_ == 0);
    guard_steps_ = Select(passed, static_cast<double>(steps), guard_steps_);
    const Mask guarded = live & (0 < guard_steps_);
    guard_steps_ = guard_steps_ - Indicator(guarded);
    const View<Lanes> v = s.Rows(n, gain.rows);
    if (action.E.rows > 0) s.Place(n, 0, action.E * v);
    if (Any(guarded)) s.Place(n, 0, Select(guarded, (action.K - gain) * x, v));
    return guarded;
  }

  void Trace(const Epoch& epoch, const Mask& live, const Mask& guarded, const Matrix& s) const {
    const Matrix& K = epoch.action.K;
    ShowToTracer(pack_, pass_, truth_, live, s, epoch.loop,
                 Any(guarded) ? Select(guarded, pass_.policy.safeguard->gain, K) : K,
                 epoch.action.estimate);
  }

  // The end value is the realized x_T'P x_T, as the epoch's length depends on its noise.
  void ReadWhereDue(Epoch& epoch) {
    if (const Mask due = time_ == recorder_.next_horizon(); Any(due)) {
      const Matrix& x = epoch.rollout.x();
      recorder_.Read(due, epoch.loop.CostsOf(truth_, epoch.rollout.Gram()), Dot(x, truth_.P * x));
    }
    epoch.running = epoch.running & !recorder_.finished() &
                    (epoch.age < static_cast<double>(epoch.action.until));
  }

  // A lane whose epoch has ended keeps its plant until the next epoch begins.
  void ChangeWhereDue(Epoch& epoch) {
    const Lanes time = Select(epoch.running, time_, -1);
    if (!Any(truth_.Outdated(time))) return;
    epoch.loop.ChangePlant(truth_, time, epoch.rollout.Gram(), epoch.action.K, epoch.E);
    epoch.rollout.Follow(epoch.loop);
    recorder_.Judge(epoch.action, epoch.loop);
  }

  const Pack& pack_;
  const Pass& pass_;
  TruePlant& truth_;
  Recorder recorder_;
  Noise noise_;
  bool warms_up_ = pass_.policy.warmup.steps > 0;
  // The trigger's V is the sum of these, for z = (x, u + K0 x). The prior is never forgotten.
  Matrix prior_;
  Matrix zz_;  // Σ z z' before this epoch
  std::int64_t index_ = 0;
  int stride_ = kShortStride;
  Matrix x_;  // at the start of the epoch
  Lanes time_ = 0;
  Lanes guard_steps_ = 0;  // that the safeguard has still to play
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
