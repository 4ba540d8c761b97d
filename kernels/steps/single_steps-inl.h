// The steps x_{t+1} = H s_t + w_t and their sums, in the single layout. The regressors of a few
// dozen steps are stored row by row, and their sums are then matrix products.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/noise/stream-inl.h"
#include "kernels/steps/paired_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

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

// From the rows a, b and c of a pair, stores a + b and a − b, and replaces a by c − a.
HWY_INLINE void Mix(const Target pair, const Target mixed) {
  for (int j = 0; j < pair.row_stride; j += kVectorWidth) {
    const Segment s{j, kVectorWidth};
    const Entries a = s.Load(pair.Row(0));
    const Entries b = s.Load(pair.Row(1));
    s.Store(a + b, mixed.Row(0));
    s.Store(a - b, mixed.Row(1));
    s.Store(s.Load(pair.Row(2)) - a, pair.Row(0));
  }
}

// Steps from row `first` of the stored ones. Each step is covered by tiles of that many vectors,
// and then by tiles of one less.
template <int Vectors, class Sample>
HWY_NOINLINE void StepRows(const View<Lanes> columns, Chunk<Sample> z, Chunk<Sample> eta,
                           const Target stored, const Target mixed, int first) {
  const Target rows = stored.From(first, 0);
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
    if ((first + t) % 2 == 1) Mix(rows.From(t - 1, 0), mixed.From(first + t - 1, 0));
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

inline void AddPairs(const Matrix& rows, const Matrix& mixed, int pairs, PairedSums& sums) {
  const auto add = [&](const Lanes* left, const Lanes* right, Matrix& sum, Shape form) HWY_ATTR {
    AddProduct(sum, {left, sum.rows, pairs, 1, 2 * rows.row_stride},
               {right, pairs, sum.cols, 2 * rows.row_stride, 1}, sum.From(0, 0), form);
  };
  add(&rows(0, 0), &rows(1, 0), sums.rest, Shape::kGeneral);
  add(&mixed(0, 0), &mixed(0, 0), sums.P, Shape::kSymmetric);
  add(&mixed(1, 0), &mixed(1, 0), sums.N, Shape::kSymmetric);
}

}  // namespace steps

// pack_steps-inl.h describes each member.
class Stepper {
 public:
  struct Snapshot {
    Matrix x;
    PairedSums sums;
  };

  Stepper(const Matrix& H, Matrix x, Clock /*clock*/)
      : columns_(steps::Padded(H.cols, H.rows)), x_(std::move(x)), sums_(H.rows, H.cols) {
    Reload(H);
  }

  void Reload(const Matrix& H) { columns_.Place(0, 0, H.T()); }

  [[nodiscard]] const Matrix& x() const { return x_; }

  template <class Sample>
  void Run(Chunk<Sample> noise, Chunk<Sample> eta, const Mask& /*needed*/) {
    while (noise.steps > 0) {
      MakeRoom(std::min(noise.steps, kStoredSteps));
      Store(noise.Take(kStoredSteps), eta.Take(kStoredSteps));
      Flush();
    }
  }

  template <class Sample>
  Lanes RunWatched(Chunk<Sample> noise, Chunk<Sample> v, const Mask& /*needed*/) {
    MakeRoom(noise.steps);
    const int first = end_;
    if (v.width == 0) rows_.Place(first, states(), Matrix::Zero(noise.steps, width() - states()));
    Store(noise, v);
    Lanes peak = 0;
    for (int t = first; t < end_; ++t) {
      // The first row of a pair has been overwritten, but the pair's sum is at hand.
      const bool overwritten = t % 2 == 0 && t + 1 < end_;
      const View<Lanes> row = rows_.Block(overwritten ? t + 1 : t, 0, 1, states());
      peak = Max(peak, overwritten ? SquaredNorm(mixed_.Block(t, 0, 1, states()) - row)
                                   : SquaredNorm(row));
    }
    Flush();
    return peak;
  }

  void StepWhere(const Mask& live, const Matrix& s, const View<Lanes>& w) {
    if (!Any(live)) return;
    if (rows_.rows == 0) MakeRoom(kStoredSingleSteps);
    Store(ChunkOf(w), ChunkOf(s.Rows(states(), width() - states()).T()));
    if (end_ + 1 == rows_.rows) Flush();
  }

  void Flush() {
    if (rows_.rows == 0) return;
    sums_.unpaired = Matrix(rows_.Block(end_ - 1, 0, end_ % 2, width()));
    if (end_ > 1) steps::AddPairs(rows_, mixed_, end_ / 2, sums_);
    rows_ = Matrix();
    mixed_ = Matrix();
  }

  [[nodiscard]] Snapshot Save() const { return {x_, sums_}; }
  void Save(const Mask& /*where*/, Snapshot& saved) const { saved = Save(); }

  void Restore(const Mask& /*where*/, const Snapshot& saved) {
    x_ = saved.x;
    sums_ = saved.sums;
  }

  void MoveTo(Matrix x) { x_ = std::move(x); }

  [[nodiscard]] Matrix Gram() const { return sums_.Gram(); }
  [[nodiscard]] Matrix Cross() const { return sums_.Cross(x_); }

 private:
  static constexpr int kStoredSteps = 128;
  static constexpr int kStoredSingleSteps = 64;

  // Begins the stored rows with the unpaired regressor, if there is one, and the state.
  void MakeRoom(int count) {
    rows_ = steps::Padded(count + 2, width());
    mixed_ = Matrix(rows_.rows, rows_.cols);
    end_ = sums_.unpaired.rows;
    rows_.Place(0, 0, sums_.unpaired);
    rows_.Place(end_, 0, x_.T());
  }

  template <class Sample>
  HWY_NOINLINE void Store(Chunk<Sample> noise, Chunk<Sample> eta) {
    static constexpr auto kByVectors = []<int... K>(std::integer_sequence<int, K...>) {
      return std::array{steps::StepRows<K + 1, Sample>...};
    }
    (std::make_integer_sequence<int, steps::kMostVectors>());
    kByVectors[NextTile(steps::WholeVectors(states()), steps::kMostVectors) - 1](
        columns_, noise, eta, rows_.From(0, 0), mixed_.From(0, 0), end_);
    end_ += noise.steps;
    x_.Place(0, 0, rows_.Block(end_, 0, 1, states()).T());
  }

  [[nodiscard]] int states() const { return x_.rows; }
  [[nodiscard]] int width() const { return columns_.rows; }

  Matrix columns_;  // H', padded
  Matrix x_;
  PairedSums sums_;
  // The steps that are not yet in the sums:
  Matrix rows_;
  Matrix mixed_;
  int end_ = 0;  // the row that holds the state
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
