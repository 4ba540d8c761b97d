// The steps x_{t+1} = H s_t + w_t and their sums, in the pack layout. Unless the steps are paired,
// every path below adds the same terms in the same order, so the choice of path never shows.
#pragma once

#include <algorithm>
#include <type_traits>

#include "kernels/steps/tiled-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace steps {

inline constexpr int kLargestFixedSize = 8;

// Pairs gain nothing on fewer states. On more, what they store drives H out of the L1 cache.
constexpr bool Pairs(int states) { return 10 < states && states < 26; }

// Whether the sums of N states and M entries of η nearly all fit in registers.
constexpr bool Fuses(int N, int M) {
  const int sums = (N + M) * (N + M + 1) / 2 + N * (N + M);
  return !kScalarTarget && M <= N && sums <= (kRegisters == 32 ? 35 : 12);
}

// Adds some columns of H, each times its entry of the regressor, to the next state.
template <int Columns, int N>
HWY_INLINE void AddColumns(const Register* HWY_RESTRICT columns, const Register* entries,
                           Register (&next)[N]) {
  Unrolled<N * Columns>([&](int e) REGRETTA_INLINE_LAMBDA {
    next[e % N] = hn::MulAdd(columns[e], entries[e / N], next[e % N]);
  });
}

// The regressors and the sums stay in registers.
template <int N, int M, class Sample>
HWY_NOINLINE void Fused(RolloutState& state, Chunk<Sample> noise, Chunk<Sample> eta) {
  constexpr int kSize = N + M;
  constexpr int kCols = kSize + N;
  // A step waits for the one before it, so small sizes step several parts of the pack at once.
  constexpr int kAtOnce = std::min(kParts, kSize == 1 ? 4 : kSize == 2 ? 2 : 1);
  Lanes* HWY_RESTRICT sums = state.sums.begin();
  HWY_UNROLL(1)
  for (int first = 0; first < kParts; first += kAtOnce) {
    if (state.Idle(first, kAtOnce)) continue;
    const Register* HWY_RESTRICT const columns = state.Columns(first);
    Register s[kAtOnce][kSize];
    Register sum[kAtOnce][kCols][kSize];
    // Calls visit(i, j) for each entry of the sums that is kept up.
    const auto each = [](auto visit) REGRETTA_INLINE_LAMBDA {
      Unrolled<kCols * kSize>([&](int e) REGRETTA_INLINE_LAMBDA {
        if (e % kSize <= e / kSize) visit(e / kSize, e % kSize);
      });
    };
    Unrolled<kAtOnce>([&](int p) REGRETTA_INLINE_LAMBDA {
      Unrolled<N>([&](int i) REGRETTA_INLINE_LAMBDA { s[p][i] = state.x(i, 0).part[first + p]; });
      each([&](int i, int j)
               REGRETTA_INLINE_LAMBDA { sum[p][i][j] = sums[j * kCols + i].part[first + p]; });
    });
    const PerLane<Sample>* z = noise.z;
    const PerLane<Sample>* added = eta.z;
    for (int t = 0; t < noise.steps; ++t, z += N, added += M) {
      Unrolled<kAtOnce>([&](int p) REGRETTA_INLINE_LAMBDA {
        const Register* const H = columns + p * N * kSize;
        Register next[N];
        Unrolled<N>([&](int i) REGRETTA_INLINE_LAMBDA { next[i] = Part(z[i], first + p); });
        Unrolled<M>([&](int j) REGRETTA_INLINE_LAMBDA { s[p][N + j] = Part(added[j], first + p); });
        AddColumns<M>(H + N * N, s[p] + N, next);
        AddColumns<N>(H, s[p], next);
        each([&](int i, int j) REGRETTA_INLINE_LAMBDA {
          sum[p][i][j] = hn::MulAdd(i < kSize ? s[p][i] : next[i - kSize], s[p][j], sum[p][i][j]);
        });
        Unrolled<N>([&](int i) REGRETTA_INLINE_LAMBDA { s[p][i] = next[i]; });
      });
    }
    Unrolled<kAtOnce>([&](int p) REGRETTA_INLINE_LAMBDA {
      Unrolled<N>([&](int i) REGRETTA_INLINE_LAMBDA { state.x(i, 0).part[first + p] = s[p][i]; });
      each([&](int i, int j)
               REGRETTA_INLINE_LAMBDA { sums[j * kCols + i].part[first + p] = sum[p][i][j]; });
    });
  }
}

// The states stay in registers, and are stored for the sums to read.
template <int N, class Sample>
HWY_NOINLINE void Staged(RolloutState& state, Chunk<Sample> noise, Chunk<Sample> eta) {
  constexpr int kAtOnce = !kScalarTarget && N < kRegisters / 4 ? 2 : 1;
  const int width = N + eta.width;
  const std::ptrdiff_t size = (noise.steps + 1) * width;
  const Scratch memory(sizeof(Register) * kAtOnce * size);
  Register* const HWY_RESTRICT rows = memory.As<Register>();
  HWY_UNROLL(1)
  for (int first = 0; first < kParts; first += kAtOnce) {
    if (state.Idle(first, kAtOnce)) continue;
    const Register* columns[kAtOnce];
    Register x[kAtOnce][N];
    for (int p = 0; p < kAtOnce; ++p) {
      columns[p] = state.Columns(first + p);
      for (int i = 0; i < N; ++i) rows[p * size + i] = x[p][i] = state.x(i, 0).part[first + p];
    }
    for (int t = 0; t < noise.steps; ++t) {
      Unrolled<kAtOnce>([&](int p) REGRETTA_INLINE_LAMBDA {
        Register* const s = InRegister(rows + p * size + t * width);
        const Register* HWY_RESTRICT const H = InRegister(columns[p]);
        const PerLane<Sample>* const z = InRegister(noise.z + t * N);
        Register next[N];
        for (int i = 0; i < N; ++i) next[i] = Part(z[i], first + p);
        for (int j = N; j < width; ++j) {
          const Register input = s[j] = Part(eta.z[t * eta.width + j - N], first + p);
          AddColumns<1>(H + j * N, &input, next);
        }
        AddColumns<N>(H, x[p], next);
        Register* const after = InRegister(s + width);
        for (int i = 0; i < N; ++i) after[i] = x[p][i] = next[i];
      });
    }
    for (int p = 0; p < kAtOnce; ++p) {
      const Register* const stored = rows + p * size;
      for (int i = 0; i < N; ++i) state.x(i, 0).part[first + p] = stored[size - width + i];
      state.Watch(stored, noise.steps, width, first + p);
      AddSteps({stored, stored + width, noise.steps, width, first + p}, width, state.sums);
    }
  }
}

// Finds the loop for these sizes. To be watched, the steps must be stored.
template <int N = 1, int M = 0, class Sample>
HWY_INLINE void Step(RolloutState& state, Chunk<Sample> noise, Chunk<Sample> eta) {
  if constexpr (N > kLargestFixedSize) {
    StepTiled(state, noise, eta);
  } else if constexpr (Fuses(N, M) && (M == 0 || std::is_same_v<Sample, float>)) {
    const bool fits = noise.width == N && eta.width == M && state.peak == nullptr;
    return fits ? Fused<N, M>(state, noise, eta) : Step<N, M + 1>(state, noise, eta);
  } else {
    return noise.width == N ? Staged<N>(state, noise, eta) : Step<N + 1>(state, noise, eta);
  }
}

}  // namespace steps

class Stepper {
 public:
  struct Snapshot {
    Matrix x;
    Matrix sums;
  };

  // H must outlive the stepper. Lanes on a common clock may use only Run.
  Stepper(const Matrix& H, Matrix x, Clock clock) : state_{H, std::move(x)} {
    Reload(H);
    if (clock == Clock::kCommon && steps::Pairs(H.rows)) {
      state_.paired.emplace(H.rows, H.cols);
    } else {
      state_.sums = Matrix::Zero(H.cols, H.cols + H.rows);
    }
  }

  [[nodiscard]] const Matrix& x() const { return state_.x; }

  // Takes notice of new entries in the same H.
  void Reload(const Matrix& H) { state_.columns = ColumnsOf(H); }

  // There is at least one step. η has as many steps as the noise, or a width of 0.
  template <class Sample>
  void Run(Chunk<Sample> noise, Chunk<Sample> eta, const Mask& needed) {
    state_.needed = needed;
    steps::Step(state_, noise, eta);
  }

  // The same if H has columns for inputs v, which are 0 if none are given. Returns the largest
  // ‖x_t‖² from which a step was taken.
  template <class Sample>
  Lanes RunWatched(Chunk<Sample> noise, Chunk<Sample> v, const Mask& needed) {
    Lanes peak = 0;
    state_.peak = &peak;
    Run(noise, v, needed);
    state_.peak = nullptr;
    return peak;
  }

  // One step of the live lanes, whose noise is w, and whose regressor is s. In the others, s is 0.
  // Such steps are stored, and must be flushed before anything but x is used.
  HWY_INLINE void StepWhere(const Mask& live, const Matrix& s, const View<Lanes>& w) {
    const int n = state_.H.rows;
    const int width = state_.H.cols;
    if (stored_steps_ == 0) stored_ = Matrix(kMostStoredSteps, width + n);
    Register* HWY_RESTRICT const row = StoredRows(0) + stored_steps_ * stored_.cols;
    const std::ptrdiff_t part_stride = kMostStoredSteps * stored_.cols;
    const auto store = [&](int j, const Lanes& value) REGRETTA_INLINE_LAMBDA {
      for (int p = 0; p < kParts; ++p) row[p * part_stride + j] = value.part[p];
    };
    const Lanes* HWY_RESTRICT regressor = s.data;
    const Lanes* HWY_RESTRICT H = state_.H.data;
    Lanes* HWY_RESTRICT x = state_.x.begin();
    for (int j = 0; j < width; ++j) store(j, regressor[j]);
    for (int i = 0; i < n; ++i, H += width) {
      Lanes next = w.data[i];
      for (int j = n; j < width; ++j) next = MulAdd(H[j], regressor[j], next);
      for (int j = 0; j < n; ++j) next = MulAdd(H[j], regressor[j], next);
      store(width + i, next);
      x[i] = Select(live, next, x[i]);
    }
    if (++stored_steps_ == kMostStoredSteps) Flush();
  }

  void Flush() {
    if (stored_steps_ == 0) return;
    const int width = state_.H.cols;
    for (int p = 0; p < kParts; ++p) {
      const Register* const rows = StoredRows(p);
      AddSteps({rows, rows + width, stored_steps_, stored_.cols, p}, width, state_.sums);
    }
    stored_ = Matrix();
    stored_steps_ = 0;
  }

  [[nodiscard]] Snapshot Save() const { return {state_.x, state_.sums}; }
  void Save(const Mask& where, Snapshot& saved) const {
    saved.x.Adopt(where, state_.x);
    saved.sums.Adopt(where, state_.sums);
  }

  // Takes those lanes, of which there is at least one, back to the snapshot.
  void Restore(const Mask& where, const Snapshot& saved) {
    state_.x.Adopt(where, saved.x);
    state_.sums.Adopt(where, saved.sums);
  }

  // Goes on from another state, before any step is taken.
  void MoveTo(Matrix x) { state_.x = std::move(x); }

  // Σ s_t s_t'.
  [[nodiscard]] Matrix Gram() const {
    if (state_.paired) return state_.paired->Gram();
    Matrix gram(state_.sums.Cols(0, state_.H.cols));
    gram.Mirror();
    return gram;
  }

  // Σ x_{t+1} s_t'.
  [[nodiscard]] Matrix Cross() const {
    if (state_.paired) return state_.paired->Cross(state_.x);
    return Matrix(state_.sums.Cols(state_.H.cols, state_.H.rows).T());
  }

 private:
  static constexpr int kMostStoredSteps = 16;

  Register* StoredRows(int part) {
    return reinterpret_cast<Register*>(stored_.begin()) + part * kMostStoredSteps * stored_.cols;
  }

  RolloutState state_;
  Matrix stored_;  // the rows (s_t, x_{t+1}), part by part
  int stored_steps_ = 0;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
