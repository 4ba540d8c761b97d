// A matrix for each trajectory, as a value, and the operations that go entry by entry.
// Each takes views, so a Matrix, a block, a transpose and a Constant can all be mixed.
// A debug build checks their shapes.
#pragma once

#include <utility>

#include "kernels/algebra/pool.h"
#include "kernels/algebra/view.h"

#include "kernels/algebra/segment-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

template <class Entry>
void Copy(const View<Entry>& source, Target target);

class Matrix : public View<Lanes> {
 public:
  Matrix() = default;

  // The entries are not initialized.
  HWY_INLINE Matrix(int height, int width) : memory_(sizeof(Lanes) * height * width) {
    View::operator=(RowMajor(memory_.As<Lanes>(), height, width));
  }

  template <class Entry>
  explicit Matrix(const View<Entry>& source) : Matrix(source.rows, source.cols) {
    Place(0, 0, source);
  }

  Matrix(const Matrix& other) : Matrix(static_cast<const View&>(other)) {}
  Matrix& operator=(const Matrix& other) { return *this = Matrix(other); }
  Matrix(Matrix&&) noexcept = default;
  Matrix& operator=(Matrix&&) noexcept = default;
  ~Matrix() = default;

  static Matrix Zero(int height, int width) {
    Matrix zero(height, width);
    Lanes* const entries = zero.begin();
    AlongRow(0, height * width,
             [&](Segment s) REGRETTA_INLINE_LAMBDA { s.Store(Lanes(0), entries); });
    return zero;
  }

  static Matrix Identity(int n) { return Zero(n, n).PlusDiagonal(1); }

  using View::operator();
  HWY_INLINE Lanes& operator()(int i, int j) { return begin()[i * row_stride + j]; }
  HWY_INLINE Lanes* begin() { return memory_.As<Lanes>(); }
  HWY_INLINE Lanes* end() { return begin() + rows * row_stride; }

  // The block whose first entry is (row, col), to be written.
  HWY_INLINE Target From(int row, int col) { return Target{begin(), row_stride}.From(row, col); }

  // Overwrites the block whose first entry is (row, col).
  template <class Entry>
  HWY_INLINE void Place(int row, int col, const View<Entry>& block) {
    assert(row + block.rows <= rows && col + block.cols <= cols);
    Copy(block, From(row, col));
  }

  // Copies the upper triangle onto the lower.
  void Mirror();

  Matrix& operator+=(const Matrix& other) {
    assert(rows == other.rows && cols == other.cols);
    Lanes* const sum = begin();
    const Lanes* const term = other.data;
    AlongRow(0, rows * cols,
             [&](Segment s) REGRETTA_INLINE_LAMBDA { s.Store(s.Load(sum) + s.Load(term), sum); });
    return *this;
  }

  // Takes over the other's entries in those lanes.
  void Adopt(const Mask where, const Matrix& other) {
    assert(rows == other.rows && cols == other.cols);
    Lanes* const own = begin();
    const Lanes* const given = other.data;
    AlongRow(0, rows * cols, [&](Segment s) REGRETTA_INLINE_LAMBDA {
      s.Store(Select(where, s.Load(given), s.Load(own)), own);
    });
  }

  // This matrix plus value · I.
  Matrix PlusDiagonal(const Lanes& value) && {
    for (int i = 0; i < rows; ++i) (*this)(i, i) = (*this)(i, i) + value;
    return std::move(*this);
  }

 private:
  Scratch memory_;
};

template <class M>
concept AnyMatrix = requires(const M& m) {
  Lanes(m(m.rows, m.cols));
};

// The matrix of formula(a_ij, b_ij), for the formulas below.
template <class EntryA, class EntryB, class Formula>
Matrix Entrywise(const View<EntryA>& a, const View<EntryB>& b, Formula formula);

namespace formulas {

struct Sum {
  HWY_INLINE Entries operator()(const Entries& x, const Entries& y) const { return x + y; }
};

struct Difference {
  HWY_INLINE Entries operator()(const Entries& x, const Entries& y) const { return x - y; }
};

struct Multiple {
  HWY_INLINE Entries operator()(const Entries& x, const Entries& /*y*/) const { return factor * x; }
  const Lanes& factor;
};

struct Choice {
  HWY_INLINE Entries operator()(const Entries& x, const Entries& y) const {
    return Select(where, x, y);
  }
  const Mask& where;
};

}  // namespace formulas

HWY_INLINE auto operator+(const AnyMatrix auto& a, const AnyMatrix auto& b) {
  return Entrywise(a, b, formulas::Sum());
}

HWY_INLINE auto operator-(const AnyMatrix auto& a, const AnyMatrix auto& b) {
  return Entrywise(a, b, formulas::Difference());
}

HWY_INLINE auto operator*(const Lanes& factor, const AnyMatrix auto& a) {
  return Entrywise(a, a, formulas::Multiple{factor});
}

HWY_INLINE auto Select(const Mask& where, const AnyMatrix auto& yes, const AnyMatrix auto& no) {
  return Entrywise(yes, no, formulas::Choice{where});
}

// tr(A'B).
template <class EntryA, class EntryB>
Lanes Dot(const View<EntryA>& a, const View<EntryB>& b);

// The squared Frobenius norm.
HWY_INLINE Lanes SquaredNorm(const AnyMatrix auto& a) { return Dot(a, a); }

// The lanes in which no entry is infinite or NaN, as those alone give 0 when multiplied by 0.
HWY_INLINE Mask IsFinite(const AnyMatrix auto& a) { return Dot(a, 0 * a) == 0; }

// The row of Σ_i a_ij².
inline Matrix SquaredColumnNorms(const Matrix& a) {
  Matrix norms(1, a.cols);
  AlongRow(0, a.cols, [&](Segment s) REGRETTA_INLINE_LAMBDA {
    Entries sum = Lanes(0);
    for (int i = 0; i < a.rows; ++i) sum = MulAdd(s.Load(a, i), s.Load(a, i), sum);
    s.Store(sum, norms.begin());
  });
  return norms;
}

// One trajectory's matrix, as plain doubles.
inline Constant LaneOf(const Matrix& a, int lane) {
  return {reinterpret_cast<const double*>(a.data) + lane, a.rows, a.cols,
          a.row_stride * kActiveLanes, kActiveLanes};
}

// Fills each lane from its own array, which holds the entries row by row.
inline void Gather(const PerActiveLane<const double*>& arrays, Matrix& a) {
  auto* HWY_RESTRICT to = reinterpret_cast<double*>(a.begin());
  for (int e = 0; e < a.rows * a.cols; ++e, to += kActiveLanes) {
    Unrolled<kActiveLanes>([&](int lane) REGRETTA_INLINE_LAMBDA { to[lane] = arrays[lane][e]; });
  }
}

// The inverse. An array that several lanes share gets the first of them.
inline void Scatter(const Matrix& a, const PerActiveLane<double*>& arrays) {
  const auto* HWY_RESTRICT from = reinterpret_cast<const double*>(a.data);
  for (int e = 0; e < a.rows * a.cols; ++e, from += kActiveLanes) {
    Unrolled<kActiveLanes>([&](int k) REGRETTA_INLINE_LAMBDA {
      const int lane = kActiveLanes - 1 - k;
      arrays[lane][e] = from[lane];
    });
  }
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
