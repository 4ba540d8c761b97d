// An epoch in which each lane keeps its own clock, and ends at its own time. It advances by single
// steps, by strides and by leaps, each of which has its own file.
#pragma once

#include <algorithm>
#include <optional>

#include "kernels/kernel.h"

#include "kernels/noise/lane_stream-inl.h"
#include "kernels/noise/recording-inl.h"
#include "kernels/plant/determinant-inl.h"
#include "kernels/plant/leap-inl.h"
#include "kernels/plant/recorder-inl.h"
#include "kernels/plant/rollout-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

struct StaggeredEpoch {
  // The steps that each lane has before it must stop: at a horizon, at a change of the plant, to
  // try a leap, or as the epoch may take no more.
  [[nodiscard]] Lanes Room() const {
    const Lanes stop = Min(Min(recorder.next_horizon(), truth.until()), next_leap);
    return Select(running, Min(stop - time, StepsLeft()), 0);
  }

  // The most that the epoch may still take, and the fewest that the trigger must still wait for.
  [[nodiscard]] Lanes StepsLeft() const { return static_cast<double>(action.until) - age; }
  [[nodiscard]] Lanes TooYoung() const {
    return static_cast<double>(pass.policy.schedule.min_epoch) - age;
  }

  [[nodiscard]] bool DropsNextStep() const { return action.drops_first && All(age == 0); }

  // The steps whose noise is drawn at a time.
  [[nodiscard]] int chunk() const {
    return ChunkSteps(std::max(pack.model.states(), pack.model.inputs()));
  }

  struct Draws {
    NoiseChunk w;
    Chunk<float> eta;
  };

  // The noise of at most a chunk of steps, which lie `ahead` of the clocks. Each lane's streams
  // move on by the number that it has `used`.
  Draws Take(int steps, const Lanes& used, int ahead = 0) {
    return {recording ? NoiseChunk{.recorded = recording->From(time + ahead, steps)}
                      : NoiseChunk{noise.Take(steps, used)},
            eta ? eta->Take(steps, used) : Chunk<float>()};
  }

  void EachStream(auto use) {
    if (!recording) use(noise);
    if (eta) use(*eta);
  }

  // The v that those draws stand for, a row for each step, unless a safeguard steps in.
  [[nodiscard]] Matrix AddedInputs(Chunk<float> draws) const {
    if (!pass.policy.safeguard) return MatrixOf(draws);
    return MatrixOf(draws) * action.E.T();
  }

  // Moves the clocks past steps that the rollout has taken.
  void Spend(const Lanes& steps) {
    age = age + steps;
    time = time + steps;
  }

  // Σ s s' over the epoch so far.
  [[nodiscard]] Matrix Gram() const {
    Matrix gram = rollout.Gram();
    if (!Any(0 < leaps)) return gram;
    return Select(0 < leaps, through_leap.whole_gram + gram, gram);
  }

  [[nodiscard]] EpochSums Sums() const {
    EpochSums sums = rollout.Sums();
    if (!Any(0 < leaps)) return sums;
    return Select(0 < leaps, Joined(through_leap, sums), sums);
  }

  // Does what is due in the lanes that have run out of room, but for a leap.
  void Attend() {
    // The end value is the realized x_T'P x_T, as the epoch's length depends on its noise.
    if (const Mask due = time == recorder.next_horizon(); Any(due)) {
      const Matrix& x = rollout.x();
      recorder.Read(due, loop.CostsOf(truth, Gram()), Dot(x, truth.P * x));
    }
    running = running & !recorder.finished() & (0 < StepsLeft());

    // A lane whose epoch has ended keeps its plant until the next epoch begins.
    const Lanes now = Select(running, time, -1);
    if (const Mask changes = truth.Outdated(now); Any(changes)) {
      loop.ChangePlant(truth, now, Gram(), action.K, E);
      rollout.Follow(loop);
      recorder.Judge(action, loop);
      next_leap = Select(changes, Max(time, first_leap), next_leap);
    }
  }

  const Pack& pack;
  const Pass& pass;
  TruePlant& truth;
  Recorder& recorder;
  const Action& action;
  std::int64_t index;
  const Matrix& start;  // the first state
  Lanes& time;
  LaneStream& noise;
  std::optional<Recording>& recording;  // in its place
  double first_leap;                    // the time before which none may begin

  // A safeguard makes v the whole of what is added to −K x.
  Matrix E = pass.policy.safeguard ? Matrix::Identity(action.K.rows) : action.E;
  ClosedLoop loop{truth, action.K, E};
  Rollout rollout{truth, loop, start};  // from the start, or from a lane's last leap
  Mask running = !recorder.finished();
  Lanes age = 0;
  std::optional<LaneStream> eta = {};
  std::optional<DeterminantRatio> ratio = {};  // under the trigger

  Lanes next_leap = Max(time + (action.drops_first ? 1 : 0), first_leap);  // when one is tried
  Lanes leaps = 0;
  EpochSums through_leap = {};  // the sums up to the end of the last one
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
