// The draws of a whole pack, whatever the layout. Sixteen generators side by side cost little more
// than one, so the single layout too draws its process noise a pack at a time.
#pragma once

#include <algorithm>

#include "kernels/algebra/transpose-inl.h"
#include "kernels/noise/stream-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

#ifndef REGRETTA_SINGLE_LAYOUT

class PackSampler : public Sampler {
 public:
  using Sampler::Sampler;
  [[nodiscard]] static std::ptrdiff_t OffsetOf(int /*lane*/) { return 0; }
};

#else

class PackSampler {
 public:
  PackSampler(Distribution distribution, const StreamName& name)
      : states_(Seeded(name)), distribution_(distribution) {}

  // The next draws of the first trajectory, in whole groups.
  const PerActiveLane<float>* Take(int count) {
    constexpr int kAtOnce = 256;
    Scratch memory(sizeof(PerLane<float>) * kAtOnce);  // the last square may reach past the draws
    // An odd number of cache lines keeps the trajectories out of each other's cache sets.
    stride_ = ((count + kLanes - 1) / kLanes | 1) * kLanes;
    buffer_.Reserve(sizeof(float) * kLanes * stride_);
    for (int first = 0; first < count; first += kAtOnce) {
      const int drawn = std::min(kAtOnce, WholeGroups(count - first));
      const PerLane<float>* z = Draw(distribution_, states_, drawn, memory);
      for (int lane = 0; lane < kLanes; lane += kWordWidth) {
        for (int i = 0; i < drawn; i += kWordWidth) {
          Floats square[kWordWidth];
          Unrolled<kWordWidth>(
              [&](int k) REGRETTA_INLINE_LAMBDA { square[k] = laws::Get(z[i + k], lane); });
          TransposeSquare(Singles(), square);
          float* const corner = buffer_.As<float>() + OffsetOf(lane) + first + i;
          Unrolled<kWordWidth>([&](int k) REGRETTA_INLINE_LAMBDA {
            hn::Store(square[k], Singles(), corner + OffsetOf(k));
          });
        }
      }
    }
    return buffer_.As<PerActiveLane<float> >();
  }

  // How far the draws of that lane's trajectory lie from those of the first.
  [[nodiscard]] std::ptrdiff_t OffsetOf(int lane) const { return lane * stride_; }

 private:
  GeneratorStates states_;
  Distribution distribution_;
  Scratch buffer_;
  std::ptrdiff_t stride_ = 0;
};

#endif

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
