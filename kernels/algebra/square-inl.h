// A small square matrix whose size is known at compile time. It has the operations of Matrix that
// the doubling algorithms use, without their bookkeeping, which at these sizes costs more than the
// arithmetic.
#if defined(REGRETTA_ALGEBRA_SQUARE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_SQUARE_INL_H
#undef REGRETTA_ALGEBRA_SQUARE_INL_H
#else
#define REGRETTA_ALGEBRA_SQUARE_INL_H
#endif

#include <type_traits>

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

template <int N>
struct Square {
  static constexpr int rows = N;  // NOLINT(readability-identifier-naming): as in Matrix
  static constexpr int cols = N;  // NOLINT(readability-identifier-naming)

  Square() = default;
  HWY_INLINE Square(const Square& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  HWY_INLINE Square& operator=(const Square& other) {
    for (int e = 0; e < N * N; ++e) entries[e] = other.entries[e];
    return *this;
  }
  ~Square() = default;
  explicit Square(const View<Lanes>& source) {
    for (int e = 0; e < N * N; ++e) entries[e] = source(e / N, e % N);
  }
  explicit operator Matrix() const { return Matrix(View<Lanes>::RowMajor(entries, N, N)); }

  HWY_INLINE Lanes& operator()(int i, int j) { return entries[i * N + j]; }
  HWY_INLINE const Lanes& operator()(int i, int j) const { return entries[i * N + j]; }

  [[nodiscard]] HWY_INLINE Square T() const {
    Square transpose;
    for (int e = 0; e < N * N; ++e) transpose.entries[e] = (*this)(e % N, e / N);
    return transpose;
  }

  [[nodiscard]] HWY_INLINE Square PlusDiagonal(const Lanes& value) && {
    for (int i = 0; i < N; ++i) (*this)(i, i) = (*this)(i, i) + value;
    return *this;
  }

  Lanes entries[N * N];
};

template <int N, class Formula>
HWY_INLINE Square<N> Entrywise(const Square<N>& a, const Square<N>& b, Formula formula) {
  Square<N> result;
  for (int e = 0; e < N * N; ++e) result.entries[e] = formula(a.entries[e], b.entries[e]);
  return result;
}

template <Shape Form, int N>
HWY_INLINE Square<N> Product(const Square<N>& a, const Square<N>& b) {
  Square<N> c;
  for (int p = 0; p < kParts; ++p) {
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < (Form == Shape::kSymmetric ? i + 1 : N); ++j) {
        Register sum = hn::Mul(a(i, 0).part[p], b(0, j).part[p]);
        for (int k = 1; k < N; ++k) sum = hn::MulAdd(a(i, k).part[p], b(k, j).part[p], sum);
        c(i, j).part[p] = sum;
        if (Form == Shape::kSymmetric) c(j, i).part[p] = sum;
      }
    }
  }
  return c;
}

// Cramer's rule, which is accurate at these sizes.
HWY_INLINE Square<1> Inverse(Square<1> a) {
  a(0, 0) = 1 / a(0, 0);
  return a;
}

HWY_INLINE Square<2> Inverse(const Square<2>& a) {
  const Lanes reciprocal = 1 / NegMulAdd(a(0, 1), a(1, 0), a(0, 0) * a(1, 1));
  Square<2> inverse;
  inverse(0, 0) = a(1, 1) * reciprocal;
  inverse(0, 1) = -a(0, 1) * reciprocal;
  inverse(1, 0) = -a(1, 0) * reciprocal;
  inverse(1, 1) = a(0, 0) * reciprocal;
  return inverse;
}

// Calls algorithm(std::type_identity<T>()) with the fastest type T for n×n matrices.
template <int N = 1, class Algorithm>
HWY_INLINE auto WithSquare(int n, Algorithm algorithm) {
  constexpr int kLargest = 2;
  if constexpr (N > kLargest) {
    return algorithm(std::type_identity<Matrix>());
  } else {
    return n == N ? algorithm(std::type_identity<Square<N>>()) : WithSquare<N + 1>(n, algorithm);
  }
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
