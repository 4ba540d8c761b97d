// The inner loop: x_{t+1} = H s_t + z_t over a chunk of noise, and the sums of those steps. The
// regressor s_t is x_t, followed by η_t if the policy explores.
//
// Every path below adds the same terms in the same order, so the choice of path never shows in a
// result.
#if defined(REGRETTA_ROLLOUT_STEPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_STEPS_INL_H
#undef REGRETTA_ROLLOUT_STEPS_INL_H
#else
#define REGRETTA_ROLLOUT_STEPS_INL_H
#endif

#include <array>
#include <utility>

#include "kernels/noise/stream-inl.h"
#include "kernels/rollout/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

struct Motion {
  Matrix H;
  Matrix x;
  Matrix sums;  // Σ (s_t, x_{t+1}) s_t', on and below the diagonal
};

inline constexpr int kLargestFixedSize = 8;

namespace steps {

inline constexpr int kRegisters = HWY_ARCH_X86 && HWY_TARGET != HWY_AVX3 ? 16 : 32;

// Whether the sums of N states fit in registers beside the states.
constexpr bool Fuses(int N) { return N <= (kRegisters == 32 ? 4 : 2); }

// A step waits for the one before it, so small sizes step several parts of the pack at once.
constexpr int PartsAtOnce(int N) {
  if (N == 1) return std::min(kParts, 4);
  if (Fuses(N)) return N == 2 ? 2 : 1;
  return N <= kRegisters / 3 ? 2 : 1;
}

template <int N, class Sample>
HWY_INLINE void Step(const Lanes* HWY_RESTRICT G, const PerLane<Sample>* z, int part,
                     const Register (&x)[N], Register (&next)[N]) {
  for (int i = 0; i < N; ++i) next[i] = Part(z[i], part);
  HWY_UNROLL(8)
  for (int j = 0; j < N; ++j) {
    for (int i = 0; i < N; ++i) next[i] = hn::MulAdd(G[i * N + j].part[part], x[j], next[i]);
  }
}

// The states and the sums stay in registers.
template <int N>
HWY_INLINE void Fused(Motion& motion, Chunk<float> noise, int first) {
  constexpr int kAtOnce = PartsAtOnce(N);
  const Lanes* HWY_RESTRICT G = motion.H.data;
  Lanes* HWY_RESTRICT sums = motion.sums.begin();
  Register x[kAtOnce][N];
  Register sum[kAtOnce][2 * N * N];
  for (int p = 0; p < kAtOnce; ++p) {
    for (int i = 0; i < N; ++i) x[p][i] = motion.x(i, 0).part[first + p];
    for (int e = 0; e < 2 * N * N; ++e) sum[p][e] = sums[e].part[first + p];
  }
  const PerLane<float>* z = noise.z;
  for (int t = 0; t < noise.steps; ++t, z += N) {
    for (int p = 0; p < kAtOnce; ++p) {
      Register next[N];
      Step<N>(G, z, first + p, x[p], next);
      for (int e = 0; e < 2 * N * N; ++e) {
        const int i = e / N;
        if (e % N <= i)
          sum[p][e] = hn::MulAdd(i < N ? x[p][i % N] : next[i % N], x[p][e % N], sum[p][e]);
      }
      for (int i = 0; i < N; ++i) x[p][i] = next[i];
    }
  }
  for (int p = 0; p < kAtOnce; ++p) {
    for (int i = 0; i < N; ++i) motion.x(i, 0).part[first + p] = x[p][i];
    for (int e = 0; e < 2 * N * N; ++e) {
      if (e % N <= e / N) sums[e].part[first + p] = sum[p][e];
    }
  }
}

// The states stay in registers, and are stored for the sums to read.
template <int N>
HWY_INLINE void Staged(Motion& motion, Chunk<float> noise, int first) {
  constexpr int kAtOnce = PartsAtOnce(N);
  const Lanes* HWY_RESTRICT G = motion.H.data;
  Register rows[kAtOnce][ChunkSteps(N) + 1][N];
  Register x[kAtOnce][N];
  for (int p = 0; p < kAtOnce; ++p) {
    for (int i = 0; i < N; ++i) rows[p][0][i] = x[p][i] = motion.x(i, 0).part[first + p];
  }
  const PerLane<float>* z = noise.z;
  for (int t = 0; t < noise.steps; ++t, z += N) {
    for (int p = 0; p < kAtOnce; ++p) {
      Register next[N];
      Step<N>(G, z, first + p, x[p], next);
      for (int i = 0; i < N; ++i) rows[p][t + 1][i] = x[p][i] = next[i];
    }
  }
  for (int p = 0; p < kAtOnce; ++p) {
    for (int i = 0; i < N; ++i) motion.x(i, 0).part[first + p] = rows[p][noise.steps][i];
    AddSums({&rows[p][0][0], noise.steps, N, first + p}, motion.sums);
  }
}

template <int N>
HWY_NOINLINE void FixedSize(Motion& motion, Chunk<float> noise) {
  for (int first = 0; first < kParts; first += PartsAtOnce(N)) {
    if constexpr (Fuses(N)) {
      Fused<N>(motion, noise, first);
    } else {
      Staged<N>(motion, noise, first);
    }
  }
}

// `Rows` entries of the next state, from entry `row` on, for two parts. η comes first in each sum,
// as it does not wait for the step before.
template <int Rows, class Sample>
HWY_INLINE void StepRows(const Matrix& H, const PerLane<Sample>* z, int row, int first,
                         const std::array<Register*, 2>& s) {
  const std::ptrdiff_t width = H.cols;
  const Lanes* HWY_RESTRICT top = &H(row, 0);
  Register next[2 * Rows];
  for (int e = 0; e < 2 * Rows; ++e) next[e] = Part(z[row + e / 2], first + e % 2);
  for (const auto& [begin, end] : {std::pair(H.rows, H.cols), std::pair(0, H.rows)}) {
    for (int j = begin; j < end; ++j) {
      for (int e = 0; e < 2 * Rows; ++e) {
        next[e] = hn::MulAdd(top[e / 2 * width + j].part[first + e % 2], s[e % 2][j], next[e]);
      }
    }
  }
  for (int e = 0; e < 2 * Rows; ++e) s[e % 2][width + row + e / 2] = next[e];
}

template <int Rows, class Sample>
HWY_INLINE void StepFrom(const Matrix& H, const PerLane<Sample>* z, int row, int first,
                         const std::array<Register*, 2>& s) {
  for (; row + Rows <= H.rows; row += Rows) StepRows<Rows>(H, z, row, first, s);
  if constexpr (Rows > 1) StepFrom<Rows - 1>(H, z, row, first, s);
}

}  // namespace steps

// Any size, with or without exploration: η has as many steps as the noise, or a width of 0.
template <class Sample>
HWY_NOINLINE void StepTiled(Motion& motion, Chunk<Sample> noise, Chunk<float> eta) {
  const std::ptrdiff_t n = motion.H.rows;
  const std::ptrdiff_t width = motion.H.cols;
  const std::ptrdiff_t size = (noise.steps + 1) * width;
  const Scratch memory(2 * size * sizeof(Register));
  auto* const rows = memory.As<Register>();
  for (int first = 0; first < kParts; first += 2) {
    for (int p = 0; p < 2; ++p) {
      for (int i = 0; i < n; ++i) rows[p * size + i] = motion.x(i, 0).part[first + p];
    }
    for (int t = 0; t < noise.steps; ++t) {
      const std::array s{rows + t * width, rows + size + t * width};
      for (int k = 0; k < eta.width; ++k) {
        for (int p = 0; p < 2; ++p) s[p][n + k] = Part(eta.z[t * eta.width + k], first + p);
      }
      steps::StepFrom<6>(motion.H, noise.z + t * n, 0, first, s);
    }
    for (int p = 0; p < 2; ++p) {
      const Register* last = rows + p * size + noise.steps * width;
      for (int i = 0; i < n; ++i) motion.x(i, 0).part[first + p] = last[i];
      AddSums({rows + p * size, noise.steps, motion.H.cols, first + p}, motion.sums);
    }
  }
}

// Without exploration.
template <int N = 1>
HWY_INLINE void Step(Motion& motion, Chunk<float> noise) {
  if constexpr (N > kLargestFixedSize) {
    StepTiled(motion, noise, {});
  } else if (noise.width == N) {
    steps::FixedSize<N>(motion, noise);
  } else {
    Step<N + 1>(motion, noise);
  }
}
inline void Step(Motion& motion, Chunk<double> noise) { StepTiled(motion, noise, {}); }

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
