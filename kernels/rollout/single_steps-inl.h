// The steps x_{t+1} = H s_t + w_t and their sums, in the single layout. The regressors of a few
// dozen steps are stored row by row, and their sums are then matrix products.
#if defined(REGRETTA_ROLLOUT_SINGLE_STEPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_SINGLE_STEPS_INL_H
#undef REGRETTA_ROLLOUT_SINGLE_STEPS_INL_H
#else
#define REGRETTA_ROLLOUT_SINGLE_STEPS_INL_H
#endif

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/noise/stream-inl.h"
#include "kernels/rollout/paired_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

namespace steps {

// Each entry of the next state has this many partial sums, which do not wait for each other. They
// are the same on every target.
inline constexpr int kPartialSums = 2;
inline constexpr int kMostVectors = kRegisters == 32 ? 8 : 6;

// Adds H s to some vectors of the next state, from entry `first` on. `columns` holds H'.
template <int Vectors>
HWY_INLINE void AddLoop(const View<Lanes>& columns, int first, const Lanes* s, Lanes* next) {
  const auto segment = [&](int v) REGRETTA_INLINE_LAMBDA {
    return Segment{v * kVectorWidth, kVectorWidth};
  };
  const std::ptrdiff_t stride = columns.row_stride;
  const Lanes* column = columns.data + first;
  Entries sum[kPartialSums][Vectors];
  Unrolled<kPartialSums * Vectors>([&](int e) REGRETTA_INLINE_LAMBDA {
    sum[e / Vectors][e % Vectors] = e < Vectors ? segment(e).Load(next + first) : Entries(Lanes(0));
  });
  const auto add = [&](int k) REGRETTA_INLINE_LAMBDA {
    const Entries factor = InRegister(Entries(*s++).vector);
    Unrolled<Vectors>([&](int v) REGRETTA_INLINE_LAMBDA {
      sum[k][v] = MulAdd(segment(v).Load(column), factor, sum[k][v]);
    });
    column += stride;
  };
  int left = columns.rows;
  for (; left >= kPartialSums; left -= kPartialSums) Unrolled<kPartialSums>(add);
  Unrolled<kPartialSums - 1>([&](int k) REGRETTA_INLINE_LAMBDA {
    if (k < left) add(k);
  });
  Unrolled<Vectors>(
      [&](int v) REGRETTA_INLINE_LAMBDA { segment(v).Store(sum[0][v] + sum[1][v], next + first); });
}

template <class Sample>
HWY_INLINE void CopyDraws(const PerActiveLane<Sample>* z, int count, Lanes* to) {
  int i = 0;
  for (; i + kVectorWidth <= count; i += kVectorWidth) {
    Segment{i, kVectorWidth}.Store(LoadVector(z[i].data()), to);
  }
  for (; i < count; ++i) to[i] = Load(z[i]);
}

// Fills the rows after the first. Each step is covered by tiles of that many vectors, and then by
// tiles of one less.
template <int Vectors, class Sample, class Input>
HWY_NOINLINE void StepRows(const View<Lanes> columns, Chunk<Sample> z, Chunk<Input> eta,
                           const Target rows) {
  const int vectors = columns.cols / kVectorWidth;
  const int wider = (vectors - (vectors + Vectors - 1) / Vectors * (Vectors - 1)) * Vectors;
  // The draws are laid down ahead of their step, while the processor waits for the one before.
  const auto lay_down = [&](int t) REGRETTA_INLINE_LAMBDA {
    if (t > 0 && t <= z.steps) CopyDraws(z.z + (t - 1) * z.width, z.width, rows.Row(t));
    if (t < z.steps) CopyDraws(eta.z + t * eta.width, eta.width, rows.Row(t) + z.width);
  };
  lay_down(0);
  lay_down(1);
  for (int t = 0; t < z.steps; ++t) {
    lay_down(t + 2);
    int v = 0;
    for (; v < wider; v += Vectors)
      AddLoop<Vectors>(columns, v * kVectorWidth, rows.Row(t), rows.Row(t + 1));
    if constexpr (Vectors > 1) {
      for (; v < vectors; v += Vectors - 1)
        AddLoop<Vectors - 1>(columns, v * kVectorWidth, rows.Row(t), rows.Row(t + 1));
    }
  }
}

constexpr int WholeVectors(int length) { return (length + kVectorWidth - 1) / kVectorWidth; }

// Room for that many entries, with zeros after each row up to a whole number of vectors.
inline Matrix Padded(int rows, int cols) {
  Matrix padded(rows, WholeVectors(cols) * kVectorWidth);
  const Segment last{padded.cols - kVectorWidth, kVectorWidth};
  for (int i = 0; i < rows && padded.cols > cols; ++i) last.Store(Lanes(0), &padded(i, 0));
  return padded;
}

}  // namespace steps

// pack_steps-inl.h describes each member.
class Stepper {
 public:
  Stepper(const Matrix& H, Matrix x)
      : columns_(steps::Padded(H.cols, H.rows)), x_(std::move(x)), sums_(H.rows, H.cols) {
    columns_.Place(0, 0, H.T());
  }

  [[nodiscard]] const Matrix& x() const { return x_; }

  template <class Sample, class Input>
  HWY_NOINLINE void Run(Chunk<Sample> noise, Chunk<Input> eta) {
    static constexpr auto kByVectors = []<int... K>(std::integer_sequence<int, K...>) {
      return std::array{steps::StepRows<K + 1, Sample, Input>...};
    }
    (std::make_integer_sequence<int, steps::kMostVectors>());
    const auto step_rows =
        kByVectors[NextTile(steps::WholeVectors(states()), steps::kMostVectors) - 1];
    Matrix rows = steps::Padded(std::min(noise.steps, kStoredSteps) + 2, width());
    while (noise.steps > 0) {
      const Chunk<Sample> z = noise.Take(kStoredSteps);
      rows.Place(1, 0, x_.T());
      step_rows(columns_, z, eta.Take(kStoredSteps), rows.From(1, 0));
      x_.Place(0, 0, rows.Block(1 + z.steps, 0, 1, states()).T());
      sums_.Add(rows, z.steps);
    }
  }

  template <class Sample>
  void StepWhere(const Mask& live, const Matrix& s, Chunk<Sample> w) {
    if (Any(live)) Run(w, ChunkOf(s.Rows(states(), width() - states()).T()));
  }

  void Flush() {}

  void Adopt(const Mask& where, Stepper further) {
    if (Any(where)) *this = std::move(further);
  }

  void MoveTo(Matrix x) { x_ = std::move(x); }

  [[nodiscard]] Matrix Gram() const { return sums_.Gram(); }
  [[nodiscard]] Matrix Cross() const { return sums_.Cross(x_); }

 private:
  static constexpr int kStoredSteps = 128;

  [[nodiscard]] int states() const { return x_.rows; }
  [[nodiscard]] int width() const { return columns_.rows; }

  Matrix columns_;  // H', padded
  Matrix x_;
  PairedSums sums_;
};

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
