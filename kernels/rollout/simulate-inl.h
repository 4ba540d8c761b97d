// A pack of trajectories through several cells at once. Each chunk of noise is drawn once, and
// every cell steps through it while it is still in the cache.
#if defined(REGRETTA_ROLLOUT_SIMULATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_SIMULATE_INL_H
#undef REGRETTA_ROLLOUT_SIMULATE_INL_H
#else
#define REGRETTA_ROLLOUT_SIMULATE_INL_H
#endif

#include <algorithm>
#include <deque>
#include <limits>
#include <optional>

#include "kernels/rollout/leap-inl.h"
#include "kernels/rollout/trajectories-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// The current epoch, on noise of its own. Lanes outside `needed` may be left unfinished.
inline EpochSums StepAlone(const Pack& pack, const Trajectories& trajectories, const Mask& needed) {
  Rollout rollout = trajectories.StartRollout();
  Stream noise(pack.noise.distribution, trajectories.Stream(Purpose::kEpochProcess),
               trajectories.loop().states(), trajectories.steps());
  while (rollout.remaining() > 0 && !pack.supervisor.Stopped()) {
    Chunk<float> chunk = noise.Take(rollout.remaining());
    rollout.Advance(chunk);
    // A lane that has overflowed has diverged, however long the epoch goes on.
    if (!Any(needed & (SquaredNorm(rollout.state()) <= std::numeric_limits<double>::max()))) break;
  }
  return rollout.Sums();
}

inline EpochSums LeapOrStep(const Pack& pack, const Cell& cell, Trajectories& trajectories) {
  const Mask leaps = MixesFastEnough(trajectories.halving_time(), trajectories.steps());
  if (trajectories.steps() < cell.leap_after || !Any(leaps))
    return StepAlone(pack, trajectories, !NoLane());
  EpochSums leapt =
      Leap(trajectories.loop(), trajectories.forecast(), trajectories.Stream(Purpose::kLeap));
  return All(leaps) ? leapt : Select(leaps, leapt, StepAlone(pack, trajectories, !leaps));
}

// A cell as a consumer of the shared noise.
class CellRun {
 public:
  CellRun(const Pack& pack, const Cell& cell, Outcome& outcome)
      : pack_(pack), cell_(cell), trajectories_(pack, cell, outcome) {
    if (trajectories_.epoch() == kWarmupEpoch) {
      trajectories_.EndEpoch(StepAlone(pack, trajectories_, !NoLane()));
    }
    Proceed();
  }

  // The steps of shared noise that the cell takes in all.
  [[nodiscard]] std::int64_t SharedSteps() const {
    const int stepped = std::min(cell_.depth - (cell_.conditional ? 1 : 0), cell_.first_leap);
    return stepped == 0 ? 0 : cell_.epochs[stepped - 1].start + cell_.epochs[stepped - 1].steps;
  }

  template <class Sample>
  void Consume(Chunk<Sample> noise) {
    while (rollout_ && rollout_->remaining() > 0 && noise.steps > 0) {
      rollout_->Advance(noise);
      if (rollout_->remaining() > 0 || pack_.supervisor.Stopped()) return;
      trajectories_.EndEpoch(rollout_->Sums());
      Proceed();
    }
  }

  void LeapToTheEnd() {
    while (!trajectories_.finished() && !pack_.supervisor.Stopped()) {
      trajectories_.EndEpoch(LeapOrStep(pack_, cell_, trajectories_));
    }
  }

 private:
  void Proceed() {
    rollout_.reset();
    if (trajectories_.finished() || trajectories_.epoch() >= cell_.first_leap) return;
    rollout_.emplace(trajectories_.StartRollout());
  }

  const Pack& pack_;
  const Cell& cell_;
  Trajectories trajectories_;
  std::optional<Rollout> rollout_;
};

template <class Source>
void ShareNoise(Source noise, std::int64_t steps, std::deque<CellRun>& runs, const Pack& pack) {
  constexpr int kChunksPerReport = 4096;
  for (std::int64_t done = 0, chunks = 1; done < steps && !pack.supervisor.Stopped(); ++chunks) {
    const auto chunk = noise.Take(steps - done);
    for (CellRun& run : runs) run.Consume(chunk);
    done += chunk.steps;
    if (chunks % kChunksPerReport == 0) {
      pack.supervisor.Reached(static_cast<double>(done) / static_cast<double>(steps));
    }
  }
}

inline bool Simulate(const Pack& pack, std::span<const Cell> cells, std::span<Outcome> outcomes) {
  std::deque<CellRun> runs;
  std::int64_t steps = 0;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    steps = std::max(steps, runs.emplace_back(pack, cells[c], outcomes[c]).SharedSteps());
  }
  const NoiseSource& noise = pack.noise;
  if (noise.distribution.law == Law::kRecorded) {
    ShareNoise(Recording(noise.samples), steps, runs, pack);
  } else if (steps > 0) {
    const StreamName name{noise.seed, pack.first};
    ShareNoise(Stream(noise.distribution, name, pack.model.L.rows, steps), steps, runs, pack);
  }
  for (CellRun& run : runs) run.LeapToTheEnd();
  return !pack.supervisor.Stopped();
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
