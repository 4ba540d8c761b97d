// The inner loop of the pack layout, for a size that is known only at run time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "kernels/steps/state-inl.h"
#include "kernels/steps/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace tiled {

inline constexpr int kMostRows = kRegisters == 32 ? 16 : 12;

inline constexpr std::size_t kCacheBytes = 1 << 15;

// The work on one part of the pack.
struct Work {
  const Register* columns;  // of H
  std::ptrdiff_t states;
  std::ptrdiff_t width;
  std::ptrdiff_t stride;  // of the stored steps
  // In a pair, c − a replaces a, and a + b and a − b lie this far from a and b. 0: no pairs.
  std::ptrdiff_t to_mixed;
  int part;
};

// What a pass over the steps adds to each next state. The noise comes first, that of η included, as
// it does not wait for the step before.
enum class Terms : std::uint8_t { kAll, kOfNoise, kOfStates };

// The rows that hold a pair of steps, from some entry on.
struct Pair {
  HWY_INLINE Pair(const Work& work, Register* second)
      : a(InRegister(second - work.stride)),
        b(InRegister(second)),
        sum(InRegister(a + work.to_mixed)),
        difference(InRegister(b + work.to_mixed)) {}

  // Stores a + b and a − b for entry j, and returns a.
  HWY_INLINE Register Mix(int j) {
    const Register first = InRegister(a[j]);
    const Register second = InRegister(b[j]);
    sum[j] = first + second;
    difference[j] = first - second;
    return first;
  }

  Register *a, *b, *sum, *difference;
};

// Adds columns `begin` to `end` of H, each times its entry of s, to some rows of the next state.
template <int Rows>
HWY_INLINE void AddColumns(const Work& work, std::ptrdiff_t begin, std::ptrdiff_t end, int row,
                           const Register* s, Register (&next)[Rows]) {
  const Register* column = work.columns + begin * work.states + row;
  for (const Register* entry = s + begin; entry != s + end; ++entry, column += work.states) {
    const Register factor = InRegister(*entry);
    Unrolled<Rows>(
        [&](int i) REGRETTA_INLINE_LAMBDA { next[i] = hn::MulAdd(column[i], factor, next[i]); });
  }
}

// The entries of the next state from `row` on, as far as the pass takes them.
template <int Rows, class Sample>
HWY_INLINE void StepRows(const Work& work, Terms terms, const PerLane<Sample>* z, int row,
                         Register* s, bool ends_pair) {
  Register next[Rows];
  Register* const c = InRegister(s + work.stride + row);
  if (terms == Terms::kOfStates) {
    Unrolled<Rows>([&](int i) REGRETTA_INLINE_LAMBDA { next[i] = c[i]; });
  } else {
    z = InRegister(z + row);
    Unrolled<Rows>([&](int i) REGRETTA_INLINE_LAMBDA { next[i] = Part(z[i], work.part); });
    AddColumns(work, work.states, work.width, row, s, next);
  }
  if (terms != Terms::kOfNoise) AddColumns(work, 0, work.states, row, s, next);
  Unrolled<Rows>([&](int i) REGRETTA_INLINE_LAMBDA { c[i] = next[i]; });
  if (!ends_pair || terms == Terms::kOfNoise) return;
  Pair pair(work, s + row);
  Unrolled<Rows>([&](int i) REGRETTA_INLINE_LAMBDA { pair.a[i] = next[i] - pair.Mix(i); });
}

// Steps from row `first` of the stored ones. Each step is covered by tiles of that many rows, and
// then by tiles of one row less.
template <int Rows, class Sample>
HWY_NOINLINE void StepPart(const Work work, Terms terms, Chunk<Sample> noise, Chunk<Sample> eta,
                           Register* rows, int first) {
  const int n = static_cast<int>(work.states);
  const int higher = (n - (n + Rows - 1) / Rows * (Rows - 1)) * Rows;
  Register* s = rows + first * work.stride;
  for (int t = 0; t < noise.steps; ++t, s += work.stride) {
    const bool ends_pair = work.to_mixed > 0 && (first + t) % 2 == 1;
    for (int j = 0; j < eta.width; ++j) {
      s[n + j] = Part(eta.z[t * eta.width + j], work.part);
      if (ends_pair) Pair(work, s).Mix(n + j);
    }
    const PerLane<Sample>* const z = noise.z + t * n;
    int row = 0;
    for (; row < higher; row += Rows) StepRows<Rows>(work, terms, z, row, s, ends_pair);
    for (; row < n; row += Rows - 1) StepRows<Rows - 1>(work, terms, z, row, s, ends_pair);
  }
}

inline void AddPairs(const Work& work, const Register* rows, int pairs, PairedSums& sums) {
  const auto add = [&](const Register* left, const Register* right, Matrix& sum, Shape form)
                       HWY_ATTR {
                         AddSums({left, right, pairs, 2 * static_cast<int>(work.stride), work.part},
                                 sum.rows, sum.cols, sum.From(0, 0), form);
                       };
  const Register* const mixed = rows + work.to_mixed;
  add(rows, rows + work.stride, sums.rest, Shape::kGeneral);
  add(mixed, mixed, sums.P, Shape::kSymmetric);
  add(mixed + work.stride, mixed + work.stride, sums.N, Shape::kSymmetric);
}

}  // namespace tiled

// For more than 8 states.
template <class Sample>
HWY_NOINLINE void StepTiled(RolloutState& state, Chunk<Sample> noise, Chunk<Sample> eta) {
  constexpr int kLowest = tiled::kMostRows / 2 + 1;
  static constexpr auto kByHeight = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{tiled::StepPart<kLowest + K, Sample>...};
  }
  (std::make_integer_sequence<int, tiled::kMostRows - kLowest + 1>());
  const int n = state.H.rows;
  const int width = n + eta.width;
  const int stride = width | 1;  // an odd one spreads the steps over the cache's sets
  const auto step = kByHeight[NextTile(n, tiled::kMostRows) - kLowest];
  // The columns of G may stay in the L1 cache where all those of H would not.
  const bool in_two_passes = eta.width > 0 && sizeof(Register) * n * width > tiled::kCacheBytes;
  std::optional<PairedSums>& paired = state.paired;
  const int first = paired ? paired->unpaired.rows : 0;
  const int end = first + noise.steps;
  const int size = (end + 1) * stride;
  const Scratch memory(sizeof(Register) * 2 * size);
  Register* const rows = memory.As<Register>();
  Matrix unpaired(paired ? end % 2 : 0, width);
  for (int part = 0; part < kParts; ++part) {
    if (state.Idle(part)) continue;
    const tiled::Work work{state.Columns(part), n, width, stride, paired ? size : 0, part};
    for (int j = 0; j < first * width; ++j) rows[j] = paired->unpaired(0, j).part[part];
    for (int i = 0; i < n; ++i) rows[first * stride + i] = state.x(i, 0).part[part];
    if (in_two_passes) {
      step(work, tiled::Terms::kOfNoise, noise, eta, rows, first);
      step(work, tiled::Terms::kOfStates, noise, {}, rows, first);
    } else {
      step(work, tiled::Terms::kAll, noise, eta, rows, first);
    }
    for (int i = 0; i < n; ++i) state.x(i, 0).part[part] = rows[end * stride + i];
    for (int j = 0; j < unpaired.rows * width; ++j)
      unpaired(0, j).part[part] = rows[(end - 1) * stride + j];
    state.Watch(rows, end, stride, part);
    if (!paired) AddSteps({rows, rows + stride, end, stride, part}, width, state.sums);
    if (paired && end > 1) tiled::AddPairs(work, rows, end / 2, *paired);
  }
  if (paired) paired->unpaired = std::move(unpaired);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
