// A matrix for each trajectory of a pack, as a value, and the operations that go entry by entry.
// Each takes views, so a Matrix, a block, a transpose and a Constant can all be mixed.
#if defined(REGRETTA_ALGEBRA_MATRIX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_MATRIX_INL_H
#undef REGRETTA_ALGEBRA_MATRIX_INL_H
#else
#define REGRETTA_ALGEBRA_MATRIX_INL_H
#endif

#include <utility>

#include "kernels/algebra/pool.h"
#include "kernels/algebra/view.h"

#include "kernels/algebra/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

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
    for (Lanes& entry : zero) entry = 0;
    return zero;
  }

  static Matrix Identity(int n) { return Zero(n, n).PlusDiagonal(1); }

  using View::operator();
  HWY_INLINE Lanes& operator()(int i, int j) { return begin()[i * row_stride + j]; }
  HWY_INLINE Lanes* begin() { return memory_.As<Lanes>(); }
  HWY_INLINE Lanes* end() { return begin() + rows * row_stride; }

  // Overwrites the block whose first entry is (row, col).
  template <class Entry>
  void Place(int row, int col, View<Entry> block) {
    for (int i = 0; i < block.rows; ++i) {
      Lanes* target = &(*this)(row + i, col);
      for (int j = 0; j < block.cols; ++j) target[j] = block(i, j);
    }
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

// The matrix of formula(a_ij, b_ij).
template <class EntryA, class EntryB, class Formula>
Matrix Entrywise(const View<EntryA>& a, const View<EntryB>& b, Formula formula) {
  Matrix result(a.rows, a.cols);
  Lanes* HWY_RESTRICT target = result.begin();
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.cols; ++j) *target++ = formula(Lanes(a(i, j)), Lanes(b(i, j)));
  }
  return result;
}

HWY_INLINE auto operator+(const AnyMatrix auto& a, const AnyMatrix auto& b) {
  return Entrywise(a, b, [](const Lanes& x, const Lanes& y) HWY_ATTR { return x + y; });
}

HWY_INLINE auto operator-(const AnyMatrix auto& a, const AnyMatrix auto& b) {
  return Entrywise(a, b, [](const Lanes& x, const Lanes& y) HWY_ATTR { return x - y; });
}

HWY_INLINE auto operator*(const Lanes& factor, const AnyMatrix auto& a) {
  return Entrywise(a, a, [&](const Lanes& x, const Lanes&) HWY_ATTR { return factor * x; });
}

HWY_INLINE auto Select(const Mask& where, const AnyMatrix auto& yes, const AnyMatrix auto& no) {
  return Entrywise(yes, no,
                   [&](const Lanes& x, const Lanes& y) HWY_ATTR { return Select(where, x, y); });
}

// tr(A'B).
HWY_INLINE Lanes Dot(const AnyMatrix auto& a, const AnyMatrix auto& b) {
  Lanes sum = 0;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.cols; ++j) sum = MulAdd(a(i, j), b(i, j), sum);
  }
  return sum;
}

// The squared Frobenius norm.
HWY_INLINE Lanes SquaredNorm(const AnyMatrix auto& a) { return Dot(a, a); }

// One trajectory's matrix, as plain doubles.
inline Constant LaneOf(const Matrix& a, int lane) {
  return {reinterpret_cast<const double*>(a.data) + lane, a.rows, a.cols, a.row_stride * kLanes,
          kLanes};
}

inline void SetLane(Matrix& a, int lane, Constant values) {
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.cols; ++j) reinterpret_cast<double*>(&a(i, j))[lane] = values(i, j);
  }
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
