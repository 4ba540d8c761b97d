// The true plant of one pack in one pass, as a policy meets it.
#pragma once

#include <optional>
#include <variant>

#include "kernels/noise/pack_sampler-inl.h"
#include "kernels/plant/staggered-inl.h"
#include "kernels/plant/timetabled-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The process noise that every pass shares, in order of time.
class SharedNoise {
 public:
  // `steps` is how many will be taken in all.
  SharedNoise(const Pack& pack, std::int64_t steps) : left_(steps) {
    const NoiseSource& noise = pack.noise;
    if (noise.distribution.law == Law::kRecorded) {
      recording_.emplace(noise.samples);
    } else if (steps > 0) {
      stream_.emplace(noise.distribution, StreamName{noise.seed, pack.first}, pack.model.states(),
                      steps);
    }
  }

  using Draws = std::variant<Chunk<float>, Chunk<double>>;

  [[nodiscard]] std::int64_t left() const { return left_; }

  // At most that many steps, and none once all are taken. They are valid until the next call.
  Draws Take(std::int64_t most = Schedule::kEndless) {
    most = std::min(most, left_);
    if (most == 0) return {};
    const Draws draws = stream_ ? Draws(stream_->Take(most)) : Draws(recording_->Take(most));
    left_ -= std::visit([](const auto& chunk) { return chunk.steps; }, draws);
    return draws;
  }

  // Of the draws that were last taken, those of the trajectories that run from that lane on.
  [[nodiscard]] Draws From(int lane, Draws draws) const {
    auto* drawn = std::get_if<Chunk<float>>(&draws);
    if (drawn != nullptr && drawn->steps > 0) drawn->z += stream_->source().OffsetOf(lane);
    return draws;
  }

 private:
  std::int64_t left_;
  std::optional<BasicStream<PackSampler>> stream_;
  std::optional<Recording> recording_;
};

// The steps of the shared noise that a pass takes. An epoch that is leapt, the last one under the
// conditional loss, and a staggered pass take none.
inline std::int64_t SharedSteps(const Pass& pass) {
  if (pass.staggered()) return 0;
  for (const Epoch& epoch : pass.epochs) {
    const bool last = &epoch == &pass.epochs.back();
    const std::int64_t length =
        last ? pass.policy.schedule.Length(std::ssize(pass.epochs) - 1) : epoch.steps;
    if (length >= pass.leap_after || (last && pass.conditional)) return epoch.start;
  }
  return pass.horizons.back();
}

class Plant {
 public:
  Plant(const Pack& pack, const Pass& pass, Outcome& outcome) {
    const NoiseSource& noise = pack.noise;
    if (!pass.staggered()) {
      timetabled_.emplace(pack, pass, outcome);
    } else if (noise.distribution.law == Law::kRecorded) {
      replayed_.emplace(pack, pass, outcome, LaneRecording(noise.samples));
    } else {
      staggered_.emplace(
          pack, pass, outcome,
          LaneStream(noise.distribution, {noise.seed, pack.first}, pack.model.states()));
    }
  }

  [[nodiscard]] bool finished() const {
    if (timetabled_) return timetabled_->finished();
    return staggered_ ? staggered_->finished() : replayed_->finished();
  }

  // Plays the action to its end, and returns the epoch's data. There are none if the last horizon
  // comes first, or if it needs more of the shared noise, and then the next call carries on.
  std::optional<EpochData> Advance(const Action& action, SharedNoise::Draws& draws) {
    if (staggered_) return staggered_->Advance(action);
    if (replayed_) return replayed_->Advance(action);
    auto* drawn = std::get_if<Chunk<float>>(&draws);
    return drawn != nullptr ? timetabled_->Advance(action, *drawn)
                            : timetabled_->Advance(action, std::get<Chunk<double>>(draws));
  }

 private:
  std::optional<TimetabledPlant> timetabled_;
  std::optional<StaggeredPlant<LaneStream>> staggered_;
  std::optional<StaggeredPlant<LaneRecording>> replayed_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
