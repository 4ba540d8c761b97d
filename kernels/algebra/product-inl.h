// Matrix products in lanes. The order in which an entry sums its terms depends neither on the tile
// that it falls in nor on the target.
#pragma once

#include "kernels/algebra/operands-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

enum class Shape : bool { kGeneral, kSymmetric };

// AB, for an inner size of at least 1. If the caller knows AB to be symmetric, half of the work is
// saved and the result is exactly symmetric.
template <Shape Form, class EntryA, class EntryB>
HWY_INLINE Matrix Product(const View<EntryA>& a, const View<EntryB>& b) {
  assert(a.cols == b.rows && a.cols > 0 && (Form == Shape::kGeneral || a.rows == b.cols));
  return product::Multiply<Form == Shape::kSymmetric>(a, b);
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

// LB for a lower triangular L, by blocks of rows so that its zeros cost little.
inline Matrix LowerProduct(const View<Lanes>& l, const View<Lanes>& b) {
  constexpr int kBlock = 64;
  if (l.rows <= kBlock) return l * b;
  Matrix c(l.rows, b.cols);
  for (int first = 0; first < l.rows; first += kBlock) {
    const int end = std::min(first + kBlock, l.rows);
    c.Place(first, 0, l.Block(first, 0, end - first, end) * b.Rows(0, end));
  }
  return c;
}

// C = S + AB and C = S − AB, where S may be C itself. B and S must pass HasReadableRows. Of a
// symmetric C, only the part on and above the diagonal is sure to be written.
HWY_INLINE void AddProduct(const View<Lanes>& s, const View<Lanes>& a, const View<Lanes>& b,
                           Target c, Shape form = Shape::kGeneral) {
  assert(a.cols == b.rows && a.rows == s.rows && b.cols == s.cols);
  product::Tiled(product::Operands<Lanes, Lanes>{a, b, c, product::Formula::kSum, s,
                                                 form == Shape::kSymmetric});
}
HWY_INLINE void SubtractProduct(const View<Lanes>& s, const View<Lanes>& a, const View<Lanes>& b,
                                Target c, Shape form = Shape::kGeneral) {
  assert(a.cols == b.rows && a.rows == s.rows && b.cols == s.cols);
  product::Tiled(product::Operands<Lanes, Lanes>{a, b, c, product::Formula::kDifference, s,
                                                 form == Shape::kSymmetric});
}

// C −= U'U, on and above the diagonal.
inline void SubtractGram(const Matrix& U, Matrix& C) {
  SubtractProduct(C, U.T(), U, C.From(0, 0), Shape::kSymmetric);
}

// AB + S in one pass, with the same demands. A and S may both be constants.
template <class Entry>
Matrix MulAdd(const View<Entry>& a, const View<Lanes>& b, const View<Entry>& s) {
  assert(a.cols == b.rows && a.rows == s.rows && b.cols == s.cols);
  Matrix c(s.rows, s.cols);
  product::Tiled(product::Operands<Entry, Lanes>{a, b, c.From(0, 0), product::Formula::kSum, s});
  return c;
}

// Forward substitution in L X = B, given the last rows of L and of B, for as many last rows of X.
// The rows above them must be in place. L is lower triangular, and holds its diagonal as
// reciprocals. B must pass HasReadableRows, and may be X itself.
HWY_INLINE void Substitute(const View<Lanes>& l, const View<Lanes>& b, Target x) {
  const View<Lanes> solved{x.data, l.cols, b.cols, x.row_stride, 1};
  product::Tiled(product::Operands<Lanes, Lanes>{l, solved, x.From(l.cols - l.rows, 0),
                                                 product::Formula::kSubstitution, b});
}

// Eliminations work through a panel of rows in registers, and leave the rest to a product.
inline constexpr int kHighestPanel = kSingleLayout ? 8 : 6;

// The height of the next panel, when so many rows are left.
constexpr int NextPanel(int left) {
  if (left <= kHighestPanel) return left;
  return kSingleLayout ? kHighestPanel : 4;
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
