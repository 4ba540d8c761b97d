// The inner loop of the pack layout, for a size that is known only at run time.
#if defined(REGRETTA_ROLLOUT_TILED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_TILED_INL_H
#undef REGRETTA_ROLLOUT_TILED_INL_H
#else
#define REGRETTA_ROLLOUT_TILED_INL_H
#endif

#include <array>
#include <utility>

#include "kernels/rollout/state-inl.h"
#include "kernels/rollout/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

namespace tiled {

inline constexpr int kMostRows = 12;

// One part of the pack. Its share of H is copied out column by column, so that it is read in order
// and takes no more of the cache than it must.
struct StoredLoop {
  const Register* columns;
  std::ptrdiff_t states;
  std::ptrdiff_t width;
};

// The entries of the next state from `row` on. η comes first in each sum, as it does not wait for
// the step before.
template <int Rows, class Sample>
HWY_INLINE void StepRows(const StoredLoop& loop, const PerLane<Sample>* z, int part, int row,
                         Register* s) {
  Register next[Rows];
  Unrolled<Rows>([&](int i) REGRETTA_INLINE_LAMBDA { next[i] = Part(z[row + i], part); });
  const auto add_columns = [&](std::ptrdiff_t begin, std::ptrdiff_t end) REGRETTA_INLINE_LAMBDA {
    const Register* column = loop.columns + begin * loop.states + row;
    for (std::ptrdiff_t j = begin; j < end; ++j, column += loop.states) {
      const Register factor = InRegister(s[j]);
      Unrolled<Rows>(
          [&](int i) REGRETTA_INLINE_LAMBDA { next[i] = hn::MulAdd(column[i], factor, next[i]); });
    }
  };
  add_columns(loop.states, loop.width);
  add_columns(0, loop.states);
  Unrolled<Rows>([&](int i) REGRETTA_INLINE_LAMBDA { s[loop.width + row + i] = next[i]; });
}

// Each step is covered by tiles of that many rows, and then by tiles of one row less.
template <int Rows, class Sample>
HWY_NOINLINE void StepPart(const StoredLoop loop, Chunk<Sample> noise, Chunk<float> eta, int part,
                           Register* s) {
  const int n = static_cast<int>(loop.states);
  const int higher = (n - (n + Rows - 1) / Rows * (Rows - 1)) * Rows;
  for (int t = 0; t < noise.steps; ++t, s += loop.width) {
    for (int j = 0; j < eta.width; ++j) s[n + j] = Part(eta.z[t * eta.width + j], part);
    int row = 0;
    for (; row < higher; row += Rows) StepRows<Rows>(loop, noise.z + t * n, part, row, s);
    for (; row < n; row += Rows - 1) StepRows<Rows - 1>(loop, noise.z + t * n, part, row, s);
  }
}

}  // namespace tiled

// The entries of H part by part, and in each part column by column.
inline Matrix ColumnsOf(const Matrix& H) {
  Matrix columns(H.cols, H.rows);
  auto* to = reinterpret_cast<Register*>(columns.begin());
  for (int part = 0; part < kParts; ++part) {
    for (int j = 0; j < H.cols; ++j) {
      for (int i = 0; i < H.rows; ++i) *to++ = H(i, j).part[part];
    }
  }
  return columns;
}

// For more than 8 states.
template <class Sample>
HWY_NOINLINE void StepTiled(RolloutState& state, Chunk<Sample> noise, Chunk<float> eta) {
  constexpr int kLowest = tiled::kMostRows / 2 + 1;
  static constexpr auto kByHeight = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{tiled::StepPart<kLowest + K, Sample>...};
  }
  (std::make_integer_sequence<int, tiled::kMostRows - kLowest + 1>());
  const int n = state.H.rows;
  const int width = state.H.cols;
  const Scratch memory(sizeof(Register) * (noise.steps + 1) * width);
  Register* const rows = memory.As<Register>();
  const auto* columns = reinterpret_cast<const Register*>(state.columns.data);
  for (int part = 0; part < kParts; ++part, columns += n * width) {
    for (int i = 0; i < n; ++i) rows[i] = state.x(i, 0).part[part];
    kByHeight[NextTile(n, tiled::kMostRows) - kLowest]({columns, n, width}, noise, eta, part, rows);
    for (int i = 0; i < n; ++i) state.x(i, 0).part[part] = rows[noise.steps * width + i];
    AddSums({rows, noise.steps, width, part}, state.sums);
  }
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
