// Matrix products in lanes. Every entry sums its terms in the order of the inner index, whatever
// the tile that it falls in.
#if defined(REGRETTA_ALGEBRA_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_PRODUCT_INL_H
#undef REGRETTA_ALGEBRA_PRODUCT_INL_H
#else
#define REGRETTA_ALGEBRA_PRODUCT_INL_H
#endif

#include <algorithm>
#include <array>

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

enum class Shape : bool { kGeneral, kSymmetric };

namespace product {

// Two parts of a 2×2 tile make eight independent sums, which keeps two multiply-add units busy.
inline constexpr int kPartsAtOnce = 2;

template <int Rows, int Cols, class EntryA, class EntryB>
HWY_INLINE void Tile(View<EntryA> a, View<EntryB> b, int inner, Lanes* HWY_RESTRICT c) {
  constexpr int kAtOnce = Rows * Cols <= 2 && kParts >= 4 ? 2 * kPartsAtOnce : kPartsAtOnce;
  for (int first = 0; first < kParts; first += kAtOnce) {
    Register sum[Rows * Cols][kAtOnce];
    for (int p = 0; p < kAtOnce; ++p) {
      for (int e = 0; e < Rows * Cols; ++e) {
        sum[e][p] = hn::Mul(Part(a(e / Cols, 0), first + p), Part(b(0, e % Cols), first + p));
      }
    }
    for (int k = 1; k < inner; ++k) {
      for (int p = 0; p < kAtOnce; ++p) {
        for (int e = 0; e < Rows * Cols; ++e) {
          sum[e][p] = hn::MulAdd(Part(a(e / Cols, k), first + p), Part(b(k, e % Cols), first + p),
                                 sum[e][p]);
        }
      }
    }
    for (int e = 0; e < Rows * Cols; ++e) {
      for (int p = 0; p < kAtOnce; ++p) c[e / Cols * b.cols + e % Cols].part[first + p] = sum[e][p];
    }
  }
}

// The first `width` columns of `Rows` rows of the product.
template <int Rows, class EntryA, class EntryB>
HWY_INLINE void Strip(View<EntryA> a, View<EntryB> b, int width, Lanes* HWY_RESTRICT c) {
  int j = 0;
  for (; j + 2 <= width; j += 2) Tile<Rows, 2>(a, b.Cols(j, b.cols), a.cols, c + j);
  if (j < width) Tile<Rows, 1>(a, b.Cols(j, b.cols), a.cols, c + j);
}

HWY_INLINE void Mirror(Matrix& c) {
  for (int row = 1; row < c.rows; ++row) {
    for (int col = 0; col < row; ++col) c(col, row) = c(row, col);
  }
}

template <class EntryA, class EntryB>
HWY_NOINLINE Matrix Tiled(const View<EntryA>& left, const View<EntryB>& right, Shape shape) {
  const View<EntryA> a = left;
  const View<EntryB> b = right;
  const bool symmetric = shape == Shape::kSymmetric;
  Matrix c(a.rows, b.cols);
  int i = 0;
  for (; i + 2 <= a.rows; i += 2) Strip<2>(a.Rows(i, 2), b, symmetric ? i + 2 : b.cols, &c(i, 0));
  if (i < a.rows) Strip<1>(a.Rows(i, 1), b, b.cols, &c(i, 0));
  if (symmetric) Mirror(c);
  return c;
}

// A short row of A stays in registers while the columns of B go by.
template <int Inner, Shape Form, class EntryA, class EntryB>
HWY_NOINLINE Matrix Short(const View<EntryA>& left, const View<EntryB>& right) {
  constexpr int kAtOnce = std::min(kParts, Inner <= 3 ? 4 : 2);
  const View<EntryA> a = left;
  const View<EntryB> b = right;
  Matrix c(a.rows, b.cols);
  Lanes* const entries = c.begin();
  for (int i = 0; i < a.rows; ++i) {
    const int width = Form == Shape::kSymmetric ? i + 1 : b.cols;
    for (int first = 0; first < kParts; first += kAtOnce) {
      Register row[Inner][kAtOnce];
      for (int e = 0; e < Inner * kAtOnce; ++e) {
        row[e / kAtOnce][e % kAtOnce] = Part(a(i, e / kAtOnce), first + e % kAtOnce);
      }
      for (int j = 0; j < width; ++j) {
        for (int p = 0; p < kAtOnce; ++p) {
          Register sum = hn::Mul(row[0][p], Part(b(0, j), first + p));
          for (int k = 1; k < Inner; ++k)
            sum = hn::MulAdd(row[k][p], Part(b(k, j), first + p), sum);
          entries[i * b.cols + j].part[first + p] = sum;
          if (Form == Shape::kSymmetric) entries[j * b.cols + i].part[first + p] = sum;
        }
      }
    }
  }
  return c;
}

}  // namespace product

// AB, for an inner size of at least 1. If the caller knows AB to be symmetric, half of the work is
// saved and the result is exactly symmetric.
template <Shape Form, class EntryA, class EntryB>
HWY_INLINE Matrix Product(const View<EntryA>& a, const View<EntryB>& b) {
  using product::Short;
  static constexpr std::array kShort{
      Short<1, Form, EntryA, EntryB>, Short<2, Form, EntryA, EntryB>,
      Short<3, Form, EntryA, EntryB>, Short<4, Form, EntryA, EntryB>,
      Short<5, Form, EntryA, EntryB>, Short<6, Form, EntryA, EntryB>};
  return a.cols <= std::ssize(kShort) ? kShort[a.cols - 1](a, b) : product::Tiled(a, b, Form);
}

HWY_INLINE auto operator*(const AnyMatrix auto& a, const AnyMatrix auto& b) {
  return Product<Shape::kGeneral>(a, b);
}

HWY_INLINE auto SymmetricProduct(const AnyMatrix auto& a, const AnyMatrix auto& b) {
  return Product<Shape::kSymmetric>(a, b);
}

// A A'.
HWY_INLINE auto Outer(const AnyMatrix auto& a) { return SymmetricProduct(a, a.T()); }

// A X A', for a symmetric X.
HWY_INLINE auto Congruence(const AnyMatrix auto& a, const AnyMatrix auto& x) {
  return SymmetricProduct(a * x, a.T());
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
