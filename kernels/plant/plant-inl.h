// The true plant of one pack in one pass, as a policy meets it.
#pragma once

#include <optional>
#include <variant>

#include "kernels/noise/pack_sampler-inl.h"
#include "kernels/noise/recording-inl.h"
#include "kernels/plant/staggered-inl.h"
#include "kernels/plant/stepped-inl.h"
#include "kernels/plant/timetabled-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The process noise that every pass shares, in order of time.
class SharedNoise {
 public:
  // `steps` is how many will be taken in all.
  SharedNoise(const Pack& pack, std::int64_t steps)
      : steps_(steps), chunk_(ChunkSteps(pack.model.states())) {
    const NoiseSource& noise = pack.noise;
    if (noise.distribution.law == Law::kRecorded) {
      recording_.emplace(noise, pack.first, kLanes);
    } else if (steps > 0) {
      stream_.emplace(noise.distribution, StreamName{noise.seed, pack.first}, pack.model.states(),
                      steps);
    }
  }

  // The next chunk, which is empty once all steps are taken. It is valid until the next call.
  NoiseChunk Take() {
    const int steps = static_cast<int>(std::min<std::int64_t>(chunk_, steps_ - time_));
    const auto start = static_cast<double>(std::exchange(time_, time_ + steps));
    if (steps == 0) return {};
    if (stream_) return {stream_->Take(steps)};
    return {.recorded = recording_->From(start, steps)};
  }

  // Of the chunk that was last taken, the part of the trajectories that run from that lane on.
  [[nodiscard]] NoiseChunk From(int lane, NoiseChunk chunk) const {
    if (chunk.drawn.steps > 0) chunk.drawn.z += stream_->source().OffsetOf(lane);
    if (chunk.recorded.steps > 0) chunk.recorded.z += recording_->OffsetOf(lane);
    return chunk;
  }

 private:
  std::int64_t steps_;
  int chunk_;
  std::int64_t time_ = 0;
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

// The three ways to advance differ in what is known beforehand: the whole epoch, its gain alone, or
// nothing.
class Plant {
 public:
  Plant(const Pack& pack, const Pass& pass, TruePlant& truth, Outcome& outcome) {
    if (pass.policy.each_step != nullptr) {
      way_.emplace<SteppedPlant>(pack, pass, truth, outcome);
    } else if (pass.staggered()) {
      way_.emplace<StaggeredPlant>(pack, pass, truth, outcome);
    } else {
      way_.emplace<TimetabledPlant>(pack, pass, truth, outcome);
    }
  }

  // Plays the turn's action to its end, and gives the turn the epoch's data. There are none if the
  // last horizon comes first, or if the draws run out, and then the next call carries on. The first
  // call plays the warm-up instead, if there is one.
  void Advance(Turn& turn, NoiseChunk& draws) {
    Visit([&](auto& way) REGRETTA_INLINE_LAMBDA { way.Advance(turn, draws); });
  }

  [[nodiscard]] bool finished() {
    return Visit([](const auto& way) REGRETTA_INLINE_LAMBDA { return way.finished(); });
  }

  // Of the trajectory that is furthest behind.
  [[nodiscard]] double time() {
    return Visit([](const auto& way) REGRETTA_INLINE_LAMBDA { return way.time(); });
  }

 private:
  // Not std::visit, which is compiled for no SIMD target, and so could inline nothing.
  template <class Use>
  HWY_INLINE std::invoke_result_t<Use, TimetabledPlant&> Visit(Use use) {
    if (auto* way = std::get_if<TimetabledPlant>(&way_)) return use(*way);
    if (auto* way = std::get_if<StaggeredPlant>(&way_)) return use(*way);
    return use(std::get<SteppedPlant>(way_));
  }

  std::variant<std::monostate, TimetabledPlant, StaggeredPlant, SteppedPlant> way_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
