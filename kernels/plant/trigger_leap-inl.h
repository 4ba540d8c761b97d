// Leaping on the trigger. Over N steps the Gram matrix strays from its expectation by a share of
// the order of 1/√N, so the time at which a long epoch sets off the trigger is nearly certain.
#pragma once

#include <algorithm>
#include <limits>

#include "kernels/plant/staggered_epoch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Past every horizon, and small enough for the time to stay a whole number.
inline constexpr double kLongestLeap = 0x1p51;

// The further steps after which the expected Gram matrix sets off the trigger, or 0 if that is
// fewer than `fewest`. The steps so far have the Gram matrix `gram`.
inline Lanes StepsToCrossing(const DeterminantRatio& determinant, const Matrix& gram,
                             const LongRun& run, const Lanes& fewest) {
  // The logarithm of the ratio is concave in N, so Newton's method rises to the root. A step of 1%
  // leaves an error of at most 5e-5.
  Lanes steps = fewest;
  Mask sooner = NoLane();
  for (Mask open = fewest < kLongestLeap; Any(open);) {
    const auto [ratio, M] = determinant.At(gram + run.SettledGram(steps));
    const Mask passed = determinant.limit() <= ratio;
    sooner = sooner | (passed & (steps == fewest));
    const Lanes more = LogFromBelow(determinant.limit() / ratio) / Abs(Dot(M, run.gram_per_step()));
    open = open & !passed;
    steps = Select(open, Min(kLongestLeap, steps + more), steps);  // a NaN never triggers
    open = open & (0.01 * steps < more) & (steps < kLongestLeap);
  }
  return Select(sooner, 0, -Floor(-steps));
}

// Takes those lanes that many steps on, and reads the horizons on the way in expectation.
inline void LeapBy(const Lanes& steps, const Mask& where, const LongRun& run,
                   const StreamName& stream, StaggeredEpoch& epoch) {
  Recorder& recorder = epoch.recorder;
  const EpochSums before = epoch.Sums();
  const Lanes end = epoch.time + steps;
  for (Mask passes; Any(passes = where & (recorder.next_horizon() <= end));) {
    const Forecast part = run.After(Select(passes, recorder.next_horizon() - epoch.time, 0));
    recorder.Read(passes, epoch.loop.CostsOf(epoch.truth, before.whole_gram + part.gram),
                  Dot(epoch.truth.P, part.end_moment));
  }
  EpochSums after = Joined(before, Leap(epoch.truth, epoch.loop, run.Settled(steps), stream));
  epoch.rollout.Restart(where, epoch.loop, after.end);
  epoch.through_leap =
      Any(0 < epoch.leaps) ? Select(where, after, epoch.through_leap) : std::move(after);
  epoch.leaps = epoch.leaps + Indicator(where);
  epoch.age = Select(where, epoch.age + steps, epoch.age);
  epoch.time = Select(where, end, epoch.time);
}

// In the lanes that are due to try, leaps to the end of the epoch or to the next change of the
// plant, if that is far enough. Neither a lane's neighbours nor the horizons have a say in it.
inline void TryLeap(StaggeredEpoch& epoch) {
  Mask due = epoch.running & (epoch.time == epoch.next_leap);
  if (!Any(due)) return;
  // Each leap of an epoch has its own stream, so lanes that have leapt more often wait their turn.
  const double count = Smallest(Select(due, epoch.leaps, kUnlimited));
  due = due & (epoch.leaps == count);
  const StreamName stream{epoch.pack.noise.seed, epoch.pack.first, Purpose::kLeap,
                          epoch.index + (static_cast<std::int64_t>(count) << 36)};
  // An epoch can outlast its forecast, after a large first state or an overflow.
  const Lanes retry = epoch.time + Max(epoch.age, 16 * kHalvingsPerLeap);
  epoch.next_leap = Select(due, retry, epoch.next_leap);

  // A lane that has overflowed has diverged, whatever its loop.
  const Matrix& x = epoch.rollout.x();
  const Mask overflowed = !(SquaredNorm(x) <= std::numeric_limits<double>::max());
  const Lanes most = Min(Min(epoch.StepsLeft(), epoch.truth.until() - epoch.time), kLongestLeap);
  const double shortest = std::max(static_cast<double>(epoch.pass.leap_after), kHalvingsPerLeap);
  if (!Any(due & (overflowed | (shortest <= most)))) return;
  const Lanes halving_time = HalvingTime(epoch.loop.G());
  const Lanes fewest = Max(shortest, kHalvingsPerLeap * halving_time);
  if (!Any(due & (overflowed | (fewest <= most)))) return;

  const LongRun run(epoch.truth, epoch.loop, x, halving_time);
  const Lanes crossing = StepsToCrossing(*epoch.ratio, epoch.Gram(), run, fewest);
  const Lanes to_trigger = Select(overflowed, kUnlimited, Max(crossing, epoch.TooYoung()));
  const Lanes steps = Min(to_trigger, most);
  const Mask leaps = due & (overflowed | (fewest <= steps));
  if (!Any(leaps)) return;
  LeapBy(steps, leaps, run, stream, epoch);
  epoch.running = epoch.running & !(leaps & (steps == to_trigger));
  epoch.Attend();
  if (Any(leaps & epoch.running)) epoch.ratio->MoveTo(epoch.Gram());
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
