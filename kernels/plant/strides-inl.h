// Strides: runs of steps that are taken at full speed, and checked against the trigger and the
// safeguard afterwards. One that fails is undone, so their lengths bear on the speed alone.
//
// Steps that add ΔG to the Gram matrix of d regressors multiply the determinant by at most
// (1 + tr(M ΔG)/d)^d, by the inequality of the means. That costs d² to check, where the determinant
// costs d³, and it is nearly exact if V grows alike in all directions.
#pragma once

#include <algorithm>
#include <cmath>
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

// The length of each lane's next stride, given the steps that it can safely take and has room for.
// All are 0 if none is worth taking.
inline Lanes NextStrides(const Lanes& safe, const Lanes& room, double most) {
  double longest = Largest(Select(0 < room, safe, 0));
  if (longest < kShortestStride) return 0;
  if (kSingleLayout) return Min(Floor(std::min(longest, most)), room);
  // A stride that fails is taken again, so a long one stops well short.
  longest = std::min({longest, std::max(32.0, 0.7 * longest), most});
  // Each length that occurs costs a pause, so there are at most eight. In whole groups of draws,
  // they keep the lanes' streams aligned.
  const double unit = kDrawGroup * std::ceil(longest / (8 * kDrawGroup));
  const Mask stops = (0 < room) & (room <= safe);
  const Lanes rounded = unit * Floor(Select(stops, longest, Min(safe, longest)) / unit);
  // A lane that is about to stop holds the others up for a moment, rather than fall behind.
  return Min(Min(rounded, room), Smallest(Select(stops, room, kUnlimited)));
}

// Takes each lane on by its own number of steps, but leaves the clocks where they are. The lanes
// that take none are left in disorder. If `watched`, the steps are taken as if the safeguard stayed
// out, and the largest ‖x‖² on the way is returned.
inline Lanes RunAhead(StaggeredEpoch& epoch, const Lanes& lengths, bool watched) {
  Rollout& rollout = epoch.rollout;
  const int longest = static_cast<int>(Largest(lengths));
  std::optional<Stepper::Snapshot> ends;  // of the lanes that have gone their length
  StaggeredEpoch::Draws draws;
  Lanes peak = 0;
  for (int done = 0; done < longest;) {
    if (draws.w.steps() == 0) {
      const int steps = std::min(epoch.chunk(), longest - done);
      draws = epoch.Take(steps, Max(0, Min(lengths - done, steps)), done);
    }
    const Mask live = done < lengths;
    const int end = static_cast<int>(Smallest(Select(live, lengths, kUnlimited)));
    const NoiseChunk w = draws.w.Take(end - done);
    const Chunk<float> eta = draws.eta.Take(end - done);
    if (watched) {
      const Matrix v = epoch.eta ? epoch.AddedInputs(eta) : Matrix();
      peak = Select(live, Max(peak, rollout.RunWatched(w, v, live)), peak);
    } else {
      rollout.Run(w, eta, live);
    }
    done += w.steps();
    if (done < end || done == longest) continue;
    if (ends) {
      rollout.Save(live, *ends);
    } else {
      ends = rollout.Save();
    }
  }
  if (ends) rollout.Restore(lengths < longest, *ends);
  return peak;
}

// Brings each lane to within a few steps of its trigger, unless the safeguard stirs first. It does
// nothing if that is too near to be worth the d³ of catching up with the determinant afterwards.
inline void TakeStrides(StaggeredEpoch& epoch, std::optional<Guard>& guard,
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
    constexpr int kLongest = 4096;
    const Lanes lengths = NextStrides(safe, epoch.Room(), guard ? epoch.chunk() : kLongest);
    const Mask tried = 0 < lengths;
    if (!Any(tried)) break;

    const Stepper::Snapshot before = epoch.rollout.Save();
    epoch.EachStream([](LaneStream& stream) HWY_ATTR { stream.Mark(); });
    const Lanes peak = RunAhead(epoch, lengths, guard.has_value());
    Mask kept = guard ? guard->StaysOut(tried, peak) : tried;
    if (headroom) kept = kept & (headroom->Allows(epoch.Gram()) | (lengths < epoch.TooYoung()));
    epoch.rollout.Restore(!kept, before);
    if (Any(tried & !kept)) {
      epoch.EachStream([&](LaneStream& stream) HWY_ATTR { stream.Rewind(!kept); });
    }
    epoch.Spend(Select(kept, lengths, 0));
    safe = Select(kept, safe_steps(), Select(tried, 0.5 * lengths, safe));
    epoch.Attend();
  }
  if (epoch.ratio && Any(epoch.running)) epoch.ratio->MoveTo(epoch.Gram());
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
