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

  // Each lane's next steps, of which it uses up only its own number. They are valid until the next
  // call of this function or of Skip.
  Chunk<float> Take(int steps, const Lanes& used) {
    const Lanes offset = offset_;
    return {sampler_.Take(steps * width_, offset, GroupsPassed(used)), steps, width_};
  }

  void Skip(const Lanes& steps) { sampler_.Skip(GroupsPassed(steps)); }

  // Rewind takes some lanes back to where they stood at the last Mark.
  void Mark() {
    marked_states_ = sampler_.states;
    marked_offset_ = offset_;
  }
  void Rewind(const Mask& where) {
    const PerLane<double> goes_back = Stored(Indicator(where));
    for (int lane = 0; lane < kActiveLanes; ++lane) {
      if (goes_back[lane] == 0) continue;
      for (int k = 0; k < 4; ++k) sampler_.states[k][lane] = marked_states_[k][lane];
    }
    offset_ = Select(where, marked_offset_, offset_);
  }

 private:
  // Moves the offset on by that many steps, and returns the whole groups that it leaves behind.
  Lanes GroupsPassed(const Lanes& steps) {
    const Lanes draws = MulAdd(steps, width_, offset_);
    const Lanes groups = Floor(1.0 / kDrawGroup * draws);
    offset_ = draws - kDrawGroup * groups;
    return groups;
  }

  Sampler sampler_;  // at the start of the group that holds each lane's next draw
  int width_;
  Lanes offset_ = 0;  // the draws of that group that lie behind the lane
  decltype(Sampler::states) marked_states_ = {};
  Lanes marked_offset_ = 0;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
