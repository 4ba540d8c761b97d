// The true plant under a policy that watches every step: for the determinant trigger, for a
// safeguard, or to be traced. Each trajectory keeps its own clock. One whose epoch has ended waits
// for the others, so that a single update serves the whole pack.
#pragma once

#include <algorithm>
#include <optional>

#include "kernels/kernel.h"

#include "kernels/plant/fixed_epoch-inl.h"
#include "kernels/plant/safeguard-inl.h"
#include "kernels/plant/strides-inl.h"
#include "kernels/plant/trace-inl.h"
#include "kernels/plant/trigger_leap-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class StaggeredPlant {
 public:
  StaggeredPlant(const Pack& pack, const Pass& pass, TruePlant& truth, Outcome& outcome)
      : pack_(pack),
        pass_(pass),
        truth_(truth),
        recorder_(pack, pass, truth, outcome),
        noise_(pack.noise.distribution, {pack.noise.seed, pack.first}, pack.model.states()),
        x_(pass.truth.x0) {
    if (pack.noise.distribution.law == Law::kRecorded) recording_.emplace(pack.noise, pack.first);
    if (pass.policy.safeguard) guard_.emplace(*pass.policy.safeguard, truth.coordinates.from);
    if (!pass.policy.schedule.triggered()) return;
    // V₀ for z = (x, u) is C V₀ C' for z = (x, u + K0 x).
    const Matrix C = Shear(Matrix(pack.model.K0));
    prior_ = Congruence(C, Diagonal(pass.policy.prior_gram, C.rows));
    zz_ = Matrix::Zero(prior_.rows, prior_.rows);
  }

  [[nodiscard]] bool finished() const { return All(recorder_.finished()); }
  // A leap may have gone past the last horizon.
  [[nodiscard]] double time() const {
    return std::min(Smallest(time_), static_cast<double>(pass_.horizons.back()));
  }

  // Its trajectories draw their own noise.
  void Advance(Turn& turn, const NoiseChunk& /*shared*/) {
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
    const bool traced = pass_.tracer != nullptr;
    const double first_leap = guard_ || traced ? kUnlimited : static_cast<double>(pass_.leap_after);
    truth_.MoveTo(Select(recorder_.finished(), -1, time_));
    StaggeredEpoch epoch{pack_, pass_, truth_, recorder_,  action,    index_,
                         x_,    time_, noise_, recording_, first_leap};
    if (action.E.rows > 0) {
      epoch.eta.emplace(Distribution{},
                        StreamName{pack_.noise.seed, pack_.first, Purpose::kExploration, index_},
                        action.E.cols);
    }
    if (zz_.rows > 0) {
      epoch.ratio.emplace(
          prior_ + zz_, ToStateAndInput(truth_.coordinates.from, action.K, epoch.E, pack_.model.K0),
          pass_.policy.schedule.trigger_ratio);
    }
    recorder_.BeginEpoch(index_, action, epoch.loop);

    while (Any(epoch.running) && !pack_.supervisor.Stopped()) {
      TryLeap(epoch);
      if (!traced) TakeStrides(epoch, guard_, last_length_);
      TakeSteps(epoch);
      epoch.Attend();
    }

    EpochSums sums = epoch.Sums();
    recorder_.EndEpoch(epoch.loop.CostsOf(truth_, sums.whole_gram));
    if (finished()) return;
    x_ = sums.end;
    last_length_ = epoch.age;
    turn.data.emplace(
        pack_.model, action,
        EpochData::Timing{index_++, epoch.age, time_, pass_.policy.schedule.forgetting},
        truth_.coordinates.from, std::move(sums), guard_.has_value());
  }

  // Takes a few steps, one at a time.
  void TakeSteps(StaggeredEpoch& epoch) {
    const bool dropped = epoch.DropsNextStep();
    // Under the trigger, the epoch is likely to end soon.
    const int most = epoch.ratio ? 16 : std::min(epoch.chunk(), 64);
    const Lanes room = Min(epoch.Room(), dropped ? 1 : most);
    Mask live = 0 < room;
    if (!Any(live)) return;
    const auto [draws, eta] = epoch.Take(static_cast<int>(Largest(room)), 0);
    const Matrix w = epoch.rollout.Noise(draws);
    const Matrix v = epoch.eta ? epoch.AddedInputs(eta) : Matrix::Zero(w.rows, epoch.loop.added());
    const Lanes too_young = epoch.TooYoung();
    const int n = x_.rows;
    Matrix s(n + v.cols, 1);
    Lanes taken = 0;
    for (int t = 0; Any(live); ++t) {
      CopyWhere(live, epoch.rollout.x().data, n, s.begin());
      CopyWhere(live, v.data + t * v.row_stride, v.cols, s.begin() + n);
      const Mask guarded = guard_ ? guard_->Play(epoch.action.K, live, s) : NoLane();
      if (pass_.tracer != nullptr) Trace(epoch, live, guarded, s);
      if (dropped) {
        epoch.rollout.StepAndDrop(live, s, draws);
      } else {
        epoch.rollout.StepWhere(live, s, w.Rows(t, 1));
      }
      taken = taken + Indicator(live);
      if (epoch.ratio) {
        const Mask grown = epoch.ratio->limit() < epoch.ratio->Add(s);
        epoch.running = epoch.running & !(live & grown & (too_young <= taken));
      }
      live = live & epoch.running & (taken < room);
    }
    epoch.rollout.Flush();
    epoch.EachStream([&](LaneStream& stream) HWY_ATTR { stream.Skip(taken); });
    epoch.Spend(taken);
  }

  // Copies the entries in those lanes, and puts 0 in the others.
  HWY_INLINE static void CopyWhere(const Mask& where, const Lanes* from, int count, Lanes* to) {
    AlongRow(0, count, [&](Segment s) REGRETTA_INLINE_LAMBDA {
      s.Store(Select(where, s.Load(from), Entries(Lanes(0))), to);
    });
  }

  void Trace(const StaggeredEpoch& epoch, const Mask& live, const Mask& guarded,
             const Matrix& s) const {
    const Matrix& K = epoch.action.K;
    ShowToTracer(pack_, pass_, truth_, live, s, epoch.loop,
                 Any(guarded) ? Select(guarded, pass_.policy.safeguard->gain, K) : K,
                 epoch.action.estimate);
  }

  const Pack& pack_;
  const Pass& pass_;
  TruePlant& truth_;
  Recorder recorder_;
  LaneStream noise_;
  std::optional<Recording> recording_;
  std::optional<Guard> guard_;
  bool warms_up_ = pass_.policy.warmup.steps > 0;
  // The trigger's V is the sum of these, for z = (x, u + K0 x). The prior is never forgotten.
  Matrix prior_;
  Matrix zz_;  // Σ z z' before this epoch
  std::int64_t index_ = 0;
  Matrix x_;  // at the start of the epoch
  Lanes time_ = 0;
  Lanes last_length_ = 0;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
