// Noise, step after step, in chunks that stay in the cache.
#pragma once

#include <algorithm>

#include "kernels/algebra/matrix-inl.h"
#include "kernels/noise/sampler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The noise of consecutive steps: `width` values for the first, then those of the second, and so
// on.
template <class Sample>
struct Chunk {
  const PerActiveLane<Sample>* z = nullptr;
  int steps = 0;
  int width = 0;

  // Removes up to `most` steps from the front, and returns them.
  Chunk Take(std::int64_t most) {
    const Chunk front{z, static_cast<int>(std::min<std::int64_t>(most, steps)), width};
    z += front.steps * width;
    steps -= front.steps;
    return front;
  }
};

// Process noise is either drawn or recorded, and the other chunk is empty.
struct NoiseChunk {
  [[nodiscard]] int steps() const { return drawn.steps + recorded.steps; }
  NoiseChunk Take(std::int64_t most) { return {drawn.Take(most), recorded.Take(most)}; }

  Chunk<float> drawn = {};
  Chunk<double> recorded = {};
};

// Of a matrix with a contiguous row for each step.
inline Chunk<double> ChunkOf(const View<Lanes>& steps) {
  return {reinterpret_cast<const PerActiveLane<double>*>(steps.data), steps.rows, steps.cols};
}

// With a row for each step.
template <class Sample>
Matrix MatrixOf(Chunk<Sample> chunk) {
  Matrix steps(chunk.steps, chunk.width);
  for (Lanes& entry : steps) entry = Load(*chunk.z++);
  return steps;
}

// A small plant's chunk fits the L1 cache. A larger one's is long enough for the sums' tiles.
constexpr int ChunkSteps(int width) {
  if (kSingleLayout) return 256;
  return width > 8 ? 64 : 256 / width / kDrawGroup * kDrawGroup;
}

// The steps of a Source, which has Sampler's constructor and its Take.
template <class Source>
class BasicStream {
 public:
  // `steps` is how many will be taken in all.
  BasicStream(Distribution distribution, const StreamName& name, int width, std::int64_t steps)
      : source_(distribution, name), undrawn_(steps), drawn_{nullptr, 0, width} {}

  // The next steps, at least one and at most `most`. They are valid until the next call.
  Chunk<float> Take(std::int64_t most) {
    if (drawn_.steps == 0) {
      drawn_.steps = static_cast<int>(std::min<std::int64_t>(undrawn_, ChunkSteps(drawn_.width)));
      undrawn_ -= drawn_.steps;
      drawn_.z = source_.Take(drawn_.steps * drawn_.width);
    }
    return drawn_.Take(most);
  }

  [[nodiscard]] const Source& source() const { return source_; }

 private:
  Source source_;
  std::int64_t undrawn_;
  Chunk<float> drawn_;
};

using Stream = BasicStream<Sampler>;

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
