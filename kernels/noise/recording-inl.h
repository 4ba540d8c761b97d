// Recorded noise, in double precision.
#pragma once

#include <algorithm>

#include "kernels/pass.h"

#include "kernels/noise/stream-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// It has the interface of a LaneStream, and that of a Stream too.
class Recording {
 public:
  // For the trajectories from `first` on. They fill a Lanes, or several in the single layout.
  Recording(const NoiseSource& noise, std::int64_t first, int count = kActiveLanes)
      : noise_(noise), first_(first), count_(count), buffer_(sizeof(double) * count * capacity()) {}

  // Each lane's next steps, without moving on. Past the end of the recording they are 0.
  Chunk<double> Peek(int steps, int skipped = 0) {
    const int width = noise_.samples.cols;
    const PerLane<double> times = Stored(time_ + skipped);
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

  void Advance(const Lanes& steps) { time_ = time_ + steps; }

  Chunk<double> Take(std::int64_t most) {
    const Chunk<double> chunk =
        Peek(static_cast<int>(std::min<std::int64_t>(most, ChunkSteps(noise_.samples.cols))));
    Advance(chunk.steps);
    return chunk;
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
  Lanes time_ = 0;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
