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
  SharedNoise(const Pack& pack, std::int64_t steps) : left_(steps) {
    const NoiseSource& noise = pack.noise;
    if (noise.distribution.law == Law::kRecorded) {
      recording_.emplace(noise, pack.first, kLanes);
    } else if (steps > 0) {
      stream_.emplace(noise.distribution, StreamName{noise.seed, pack.first}, pack.model.states(),
                      steps);
    }
  }

  using Draws = std::variant<Chunk<float>, Chunk<double>>;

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
    if (auto* recorded = std::get_if<Chunk<double>>(&draws))
      recorded->z += recording_->OffsetOf(lane);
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

// The three ways to advance differ in what is known beforehand: the whole epoch, its gain alone, or
// nothing.
class Plant {
 public:
  Plant(const Pack& pack, const Pass& pass, TruePlant& truth, Outcome& outcome) {
    const NoiseSource& noise = pack.noise;
    if (pass.policy.each_step != nullptr) {
      way_.emplace<SteppedPlant>(pack, pass, truth, outcome);
    } else if (!pass.staggered()) {
      way_.emplace<TimetabledPlant>(pack, pass, truth, outcome);
    } else if (noise.distribution.law == Law::kRecorded) {
      way_.emplace<Replayed>(pack, pass, truth, outcome, Recording(noise, pack.first));
    } else {
      way_.emplace<Staggered>(
          pack, pass, truth, outcome,
          LaneStream(noise.distribution, {noise.seed, pack.first}, pack.model.states()));
    }
  }

  // Plays the turn's action to its end, and gives the turn the epoch's data. There are none if the
  // last horizon comes first, or if the draws run out, and then the next call carries on. The first
  // call plays the warm-up instead, if there is one.
  void Advance(Turn& turn, SharedNoise::Draws& draws) {
    Visit([&](auto& way) REGRETTA_INLINE_LAMBDA {
      if (auto* drawn = std::get_if<Chunk<float>>(&draws)) return way.Advance(turn, *drawn);
      way.Advance(turn, std::get<Chunk<double>>(draws));
    });
  }

  [[nodiscard]] bool finished() {
    return Visit([](const auto& way) REGRETTA_INLINE_LAMBDA { return way.finished(); });
  }

  // Of the trajectory that is furthest behind.
  [[nodiscard]] double time() {
    return Visit([](const auto& way) REGRETTA_INLINE_LAMBDA { return way.time(); });
  }

 private:
  using Staggered = StaggeredPlant<LaneStream>;
  using Replayed = StaggeredPlant<Recording>;

  // Not std::visit, which is compiled for no SIMD target, and so could inline nothing.
  template <class Use>
  HWY_INLINE std::invoke_result_t<Use, TimetabledPlant&> Visit(Use use) {
    if (auto* way = std::get_if<TimetabledPlant>(&way_)) return use(*way);
    if (auto* way = std::get_if<Staggered>(&way_)) return use(*way);
    if (auto* way = std::get_if<Replayed>(&way_)) return use(*way);
    return use(std::get<SteppedPlant>(way_));
  }

  std::variant<std::monostate, TimetabledPlant, Staggered, Replayed, SteppedPlant> way_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
