// Strides: runs of steps that are taken at full speed, and checked against the trigger and the
// safeguard afterwards. One that fails is undone, so their lengths bear on the speed alone.
//
// Steps that add ΔG to the Gram matrix of d regressors multiply the determinant by at most
// (1 + tr(M ΔG)/d)^d, by the inequality of the means. That costs d² to check, where the determinant
// costs d³, and it is nearly exact if V grows alike in all directions.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>

#include "kernels/plant/safeguard-inl.h"
#include "kernels/plant/staggered_epoch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// How much tr(M G) may still grow before the determinant can have passed its limit.
class Headroom {
 public:
  // The determinant has caught up with `gram`, and must not move while this object is used.
  Headroom(DeterminantRatio& determinant, const Matrix& gram)
      : now_(determinant.now()),
        blind_(!(now_.ratio <= kUnlimited)),
        whole_(Allowance(determinant.limit())),
        left_(Allowance(determinant.limit() / now_.ratio)),
        limit_(left_ + Dot(now_.M, gram)) {}

  // The lanes that are sure not to have triggered on their way to that Gram matrix.
  Mask Allows(const Matrix& gram) {
    constexpr double kRoundOff = 1e-6;
    left_ = limit_ - Dot(now_.M, gram);
    return (kRoundOff < left_) | blind_;
  }

  // How many steps will very likely be allowed after those of the last check, which make `age`.
  [[nodiscard]] Lanes SafeSteps(const Lanes& age, const Lanes& last_length) const {
    // The pace so far is blended with a few steps at that of the last epoch.
    constexpr double kBlended = 8;
    const Lanes seen = age + kBlended;
    const Lanes pace = (Max(0, whole_ - left_) + kBlended * whole_ / Max(1, last_length)) / seen;
    const Lanes expected = Max(1, left_ / pace);
    // The s'Ms of a step has a relative variance of 2/d, which blurs both past and future.
    const Lanes deviation = Sqrt(2.0 / now_.M.rows * (1 / seen + 1 / expected));
    return Select(blind_, kUnlimited, expected / MulAdd(2, deviation, 1));
  }

 private:
  // d(growth^(1/d) − 1), from below.
  [[nodiscard]] Lanes Allowance(const Lanes& growth) const {
    const double d = now_.M.rows;
    const Lanes y = LogFromBelow(Max(1, growth)) / d;
    return d * y * MulAdd(y, MulAdd(y, 1.0 / 6, 0.5), 1);
  }

  const DeterminantRatio::Tangent& now_;
  Mask blind_;   // the ratio is NaN after an overflow, and never triggers
  Lanes whole_;  // at the start of the epoch
  Lanes left_;
  Lanes limit_;
};

// Single steps are quicker than a stride of fewer.
inline constexpr int kShortestStride = 8;

// The next stride, given the steps that each lane can safely take, or 0 if none is worth taking.
// Lanes that cannot take it wait. So all go on together while any is far from its end, and then
// they close in on their ends by powers of two.
inline int NextStride(const Lanes& safe) {
  constexpr int kFar = 32;
  constexpr double kLongest = 4096;
  const int most = static_cast<int>(std::min(Largest(safe), kLongest));
  if (most < kShortestStride) return 0;
  if (kSingleLayout) return most;
  if (most < kFar) return static_cast<int>(std::bit_floor(static_cast<unsigned>(most)));
  const double least = std::min(Smallest(Select(safe < kFar, kUnlimited, safe)), kLongest);
  return kFar * std::max(1, static_cast<int>(0.75 * least) / kFar);
}

// Steps every lane, but leaves the clocks and the noise where they are.
inline void RunAhead(StaggeredEpoch& epoch, auto& noise, int steps) {
  for (int done = 0; done < steps; done += epoch.chunk()) {
    const int next = std::min(epoch.chunk(), steps - done);
    epoch.rollout.Run(noise.Peek(next, done),
                      epoch.eta ? epoch.eta->Peek(next, done) : Chunk<float>());
  }
}

// The same for at most a chunk, as if the safeguard stayed out. Returns the largest ‖x‖² on the
// way.
inline Lanes RunAheadWatched(StaggeredEpoch& epoch, auto& noise, int steps) {
  return epoch.rollout.RunWatched(noise.Peek(steps),
                                  epoch.eta ? epoch.AddedInputs(steps) : Matrix());
}

// Brings each lane to within a few steps of its trigger, unless the safeguard stirs first. It does
// nothing if that is too near to be worth the d³ of catching up with the determinant afterwards.
inline void TakeStrides(StaggeredEpoch& epoch, auto& noise, std::optional<Guard>& guard,
                        const Lanes& last_length) {
  const auto at_ease = [&]() HWY_ATTR { return !guard || guard->AtEase(epoch.running); };
  const int worthwhile = 3 * kShortestStride + epoch.loop.H.cols / 2;
  if (Largest(epoch.Room()) < worthwhile || epoch.DropsNextStep() || !at_ease()) return;
  std::optional<Headroom> headroom;
  if (epoch.ratio) headroom.emplace(*epoch.ratio, epoch.Gram());
  const auto safe_steps = [&]() HWY_ATTR -> Lanes {
    if (!headroom) return kUnlimited;
    // A new gain may have a new pace, so the first strides are short.
    const Lanes trusted = MulAdd(4, epoch.age, epoch.chunk());
    return Max(Min(headroom->SafeSteps(epoch.age, last_length), trusted), epoch.TooYoung() - 1);
  };
  Lanes safe = safe_steps();
  if (Largest(Min(safe, epoch.Room())) < worthwhile) return;

  while (at_ease() && !epoch.pack.supervisor.Stopped()) {
    const Lanes room = epoch.Room();
    // A lane that is about to stop holds the others up for a moment, rather than fall behind.
    const double stop = Smallest(Select((0 < room) & (room <= safe), room, kUnlimited));
    int stride = NextStride(Select(0 < room, safe, 0));
    stride =
        static_cast<int>(std::min<double>(stop, guard ? std::min(stride, epoch.chunk()) : stride));
    if (stride == 0) break;

    const Mask tried = (stride <= safe) & (stride <= room);
    const Stepper::Snapshot before = epoch.rollout.Save();
    Mask kept = tried;
    if (guard) {
      kept = guard->StaysOut(tried, RunAheadWatched(epoch, noise, stride));
    } else {
      RunAhead(epoch, noise, stride);
    }
    if (headroom) kept = kept & (headroom->Allows(epoch.Gram()) | (stride < epoch.TooYoung()));
    epoch.rollout.Restore(!kept, before);
    epoch.Spend(Select(kept, stride, 0), noise);
    safe = Select(kept, safe_steps(), Select(tried, 0.5 * stride, safe));
    epoch.Attend();
  }
  if (epoch.ratio && Any(epoch.running)) epoch.ratio->MoveTo(epoch.Gram());
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
