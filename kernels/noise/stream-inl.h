// A pack's noise, step after step, in chunks that fit the L1 cache.
#if defined(REGRETTA_NOISE_STREAM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_NOISE_STREAM_INL_H
#undef REGRETTA_NOISE_STREAM_INL_H
#else
#define REGRETTA_NOISE_STREAM_INL_H
#endif

#include <algorithm>

#include "kernels/algebra/matrix-inl.h"
#include "kernels/noise/laws-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// The noise of consecutive steps: `width` values for the first, then those of the second, and so
// on.
template <class Sample>
struct Chunk {
  const PerLane<Sample>* z = nullptr;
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

constexpr int ChunkSteps(int width) { return std::max(32, 256 / width / kDrawGroup * kDrawGroup); }

constexpr int WholeGroups(int draws) { return (draws + kDrawGroup - 1) / kDrawGroup * kDrawGroup; }

class Stream {
 public:
  // `steps` is how many will be taken in all.
  Stream(Distribution distribution, const StreamName& name, int width, std::int64_t steps)
      : states_(Seeded(name)),
        distribution_(distribution),
        buffer_(sizeof(PerLane<float>) * ChunkSteps(width) * width),
        undrawn_(steps),
        drawn_{nullptr, 0, width} {}

  // The next steps, at least one and at most `most`. They are valid until the next call.
  Chunk<float> Take(std::int64_t most) {
    if (drawn_.steps == 0) {
      auto* z = buffer_.As<PerLane<float>>();
      drawn_.z = z;
      drawn_.steps = static_cast<int>(std::min<std::int64_t>(undrawn_, ChunkSteps(drawn_.width)));
      undrawn_ -= drawn_.steps;
      Draw(distribution_, states_, Draws(z, WholeGroups(drawn_.steps * drawn_.width)));
    }
    return drawn_.Take(most);
  }

 private:
  GeneratorStates states_;
  Distribution distribution_;
  Scratch buffer_;
  std::int64_t undrawn_;
  Chunk<float> drawn_;
};

// Recorded noise: every trajectory meets the same rows, in double precision.
class Recording {
 public:
  explicit Recording(Constant rows)
      : rows_(rows), buffer_(sizeof(PerLane<double>) * ChunkSteps(rows.cols) * rows.cols) {}

  Chunk<double> Take(std::int64_t most) {
    const int steps = static_cast<int>(std::min<std::int64_t>(most, ChunkSteps(rows_.cols)));
    auto* z = buffer_.As<PerLane<double>>();
    for (int k = 0; k < steps * rows_.cols; ++k) z[k].fill(rows_(k / rows_.cols, k % rows_.cols));
    rows_ = rows_.Rows(steps, rows_.rows - steps);
    return {z, steps, rows_.cols};
  }

 private:
  Constant rows_;
  Scratch buffer_;
};

// The first draws of a Gaussian stream, row by row.
inline Matrix StandardNormals(const StreamName& name, int rows, int cols) {
  const int count = WholeGroups(rows * cols);
  const Scratch buffer(sizeof(PerLane<float>) * count);
  auto* z = buffer.As<PerLane<float>>();
  GeneratorStates states = Seeded(name);
  Draw({Law::kGaussian}, states, Draws(z, count));
  Matrix normals(rows, cols);
  for (Lanes& entry : normals) entry = Load(*z++);
  return normals;
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
