// Recorded noise, in double precision.
#pragma once

#include <algorithm>

#include "kernels/pass.h"

#include "kernels/noise/stream-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class Recording {
 public:
  // For the trajectories from `first` on. They fill a Lanes, or several in the single layout.
  Recording(const NoiseSource& noise, std::int64_t first, int count = kActiveLanes)
      : noise_(noise), first_(first), count_(count), buffer_(sizeof(double) * count * capacity()) {}

  // At most a chunk of steps, from each lane's own time on. They are 0 past the end of the
  // recording, and valid until the next call.
  Chunk<double> From(const Lanes& start, int steps) {
    const int width = noise_.samples.cols;
    const PerLane<double> times = Stored(start);
    for (int lane = 0; lane < count_; ++lane) {
      const auto time =
          std::min<std::int64_t>(static_cast<std::int64_t>(times[lane]), noise_.samples.rows);
      const std::int64_t recording = std::min(first_ + lane, noise_.recordings - 1);
      const double* from = &noise_.samples(0, 0) + (recording * noise_.samples.rows + time) * width;
      const int left =
          static_cast<int>(std::min<std::int64_t>(steps, noise_.samples.rows - time)) * width;
      double* to = buffer_.As<double>() + OffsetOf(lane) + lane % kActiveLanes;
      for (int k = 0; k < left; ++k) to[k * kActiveLanes] = from[k];
      for (int k = left; k < steps * width; ++k) to[k * kActiveLanes] = 0;
    }
    return {buffer_.As<PerActiveLane<double>>(), steps, width};
  }

  // How far the samples of that lane's trajectory lie from those of the first.
  [[nodiscard]] std::ptrdiff_t OffsetOf(int lane) const { return lane / kActiveLanes * capacity(); }

 private:
  [[nodiscard]] int capacity() const {
    return ChunkSteps(noise_.samples.cols) * noise_.samples.cols;
  }

  const NoiseSource& noise_;
  std::int64_t first_;
  int count_;
  Scratch buffer_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
