// Noise for trajectories that each keep their own clock, as under the determinant trigger.
#pragma once

#include "kernels/noise/stream-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Gives each trajectory the values that Stream gives it, from a position of its own.
class LaneStream {
 public:
  LaneStream(Distribution distribution, const StreamName& name, int width)
      : sampler_(distribution, name), width_(width) {}

  // Each lane's next steps, without moving on. They are valid until the next call of Peek. To look
  // further, skip the steps that were looked at so far, which must be a multiple of kDrawGroup.
  Chunk<float> Peek(int steps, int skipped = 0) {
    return {sampler_.Peek(used_, steps * width_, skipped > 0), steps, width_};
  }

  // Moves each lane on by its own whole number of steps.
  void Advance(const Lanes& steps) {
    const PerLane<double> draws = Stored(steps * width_);
    PerActiveLane<std::uint32_t> groups;
    for (int lane = 0; lane < kActiveLanes; ++lane) {
      const std::uint32_t used = used_[lane] + static_cast<int>(draws[lane]);
      groups[lane] = used / kDrawGroup;
      used_[lane] = used % kDrawGroup;
    }
    sampler_.Skip(groups);
  }

 private:
  Sampler sampler_;  // at the start of the group that holds each lane's next draw
  PerActiveLane<std::uint32_t> used_{};  // the draws of that group that lie behind the lane
  int width_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
