// A small square matrix whose size is known at compile time. It has the operations of Matrix that
// the doubling algorithms use, without their bookkeeping, which at these sizes costs more than the
// arithmetic.
#pragma once

#include <type_traits>

#include "kernels/algebra/cholesky-inl.h"
#include "kernels/algebra/inverse-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

template <int N>
struct Square {
  static constexpr int rows = N;  // NOLINT(readability-identifier-naming): as in Matrix
  static constexpr int cols = N;  // NOLINT(readability-identifier-naming)

  Square() = default;
  HWY_INLINE Square(const Square& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  HWY_INLINE Square& operator=(const Square& other) {
    HWY_UNROLL(4)
    for (int e = 0; e < N * N; ++e) entries[e] = other.entries[e];
    return *this;
  }
  ~Square() = default;
  explicit Square(const View<Lanes>& source) {
    HWY_UNROLL(4)
    for (int e = 0; e < N * N; ++e) entries[e] = source(e / N, e % N);
  }
  // NOLINTNEXTLINE(google-explicit-constructor): as a Matrix is one
  HWY_INLINE operator View<Lanes>() const { return View<Lanes>::RowMajor(entries, N, N); }
  explicit operator Matrix() const { return Matrix(View<Lanes>(*this)); }

  HWY_INLINE Lanes& operator()(int i, int j) { return entries[i * N + j]; }
  HWY_INLINE const Lanes& operator()(int i, int j) const { return entries[i * N + j]; }

  struct Transpose {
    static constexpr int rows = N;  // NOLINT(readability-identifier-naming)
    static constexpr int cols = N;  // NOLINT(readability-identifier-naming)

    HWY_INLINE const Lanes& operator()(int i, int j) const { return square(j, i); }
    [[nodiscard]] HWY_INLINE const Square& T() const { return square; }

    const Square& square;
  };
  [[nodiscard]] HWY_INLINE Transpose T() const { return {*this}; }

  HWY_INLINE Square& operator+=(const Square& other) {
    HWY_UNROLL(4)
    for (int e = 0; e < N * N; ++e) entries[e] = entries[e] + other.entries[e];
    return *this;
  }

  [[nodiscard]] HWY_INLINE Square&& PlusDiagonal(const Lanes& value) && {
    for (int i = 0; i < N; ++i) (*this)(i, i) = (*this)(i, i) + value;
    return std::move(*this);
  }

  Lanes entries[N * N];
};

// A Square or its transpose.
template <class M>
concept AnySquare = !std::is_member_pointer_v<decltype(&M::rows)>;

template <int N, class Formula>
Square<N> Entrywise(const Square<N>& a, const Square<N>& b, Formula formula) {
  Square<N> result;
  HWY_UNROLL(4)
  for (int e = 0; e < N * N; ++e) result.entries[e] = formula(a.entries[e], b.entries[e]);
  return result;
}

template <int N>
Lanes Dot(const Square<N>& a, const Square<N>& b) {
  Lanes total = 0;
  for (int i = 0; i < N; ++i) {
    Lanes sum = a(i, 0) * b(i, 0);
    for (int j = 1; j < N; ++j) sum = MulAdd(a(i, j), b(i, j), sum);
    total = i == 0 ? sum : total + sum;
  }
  return total;
}

template <Shape Form, AnySquare A, AnySquare B>
HWY_INLINE Square<A::rows> InlineProduct(const A& a, const B& b) {
  constexpr int kSize = A::rows;
  Square<kSize> c;
  for (int p = 0; p < kParts; ++p) {
    for (int i = 0; i < kSize; ++i) {
      Register row[kSize];
      for (int k = 0; k < kSize; ++k) row[k] = a(i, k).part[p];
      for (int j = 0; j < (Form == Shape::kSymmetric ? i + 1 : kSize); ++j) {
        Register sum = reg::Mul(row[0], b(0, j).part[p]);
        for (int k = 1; k < kSize; ++k) sum = reg::MulAdd(row[k], b(k, j).part[p], sum);
        c(i, j).part[p] = sum;
        if (Form == Shape::kSymmetric) c(j, i).part[p] = sum;
      }
    }
  }
  return c;
}

template <Shape Form, AnySquare A, AnySquare B>
requires(A::rows <= 2) HWY_INLINE Square<A::rows> Product(const A& a, const B& b) {
  return InlineProduct<Form>(a, b);
}

template <Shape Form, AnySquare A, AnySquare B>
requires(A::rows > 2) HWY_NOINLINE Square<A::rows> Product(const A& a, const B& b) {
  return InlineProduct<Form>(a, b);
}

#ifndef REGRETTA_SINGLE_LAYOUT
template <int N>
Square<N> Inverse(const Square<N>& a) {
  Square<N> result = a;
  const Mask safe = inverse::InvertBlock<N>(result.entries) <= inverse::kSafeGrowth;
  if (!All(safe)) result = Square<N>(inverse::Mended(result, safe, a));
  return result;
}
#endif

// Cramer's rule, which is accurate at these sizes.
HWY_INLINE Square<1> Inverse(const Square<1>& a) {
  Square<1> inverse;
  inverse(0, 0) = 1 / a(0, 0);
  return inverse;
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

// The part of Cholesky that cyclic reduction uses.
template <int N>
class SquareCholesky {
 public:
  HWY_INLINE explicit SquareCholesky(const Square<N>& a) {
    Lanes pivots[N];
    cholesky::Factor<N>(a, a, {upper_.entries, N}, pivots);
  }

  [[nodiscard]] HWY_INLINE const Lanes& ReciprocalRoot(int i) const { return upper_(i, i); }

  [[nodiscard]] Square<N> SolveLower(const AnySquare auto& b) const {
    Square<N> x;
    for (int j = 0; j < N; ++j) {
      Lanes column[N];
      Unrolled<N>([&](int i) REGRETTA_INLINE_LAMBDA {
        column[i] = b(i, j);
        for (int k = 0; k < i; ++k) column[i] = NegMulAdd(upper_(k, i), column[k], column[i]);
        x(i, j) = column[i] = column[i] * upper_(i, i);
      });
    }
    return x;
  }

 private:
  Square<N> upper_;
};

template <int N>
HWY_INLINE SquareCholesky<N> CholeskyOf(const Square<N>& a) {
  return SquareCholesky<N>(a);
}

template <int N>
void SubtractGram(const Square<N>& U, Square<N>& C) {
  for (int p = 0; p < kParts; ++p) {
    Unrolled<N * N>([&](int e) REGRETTA_INLINE_LAMBDA {
      if (e / N > e % N) return;
      Register sum = C.entries[e].part[p];
      for (int k = 0; k < N; ++k)
        sum = reg::NegMulAdd(U(k, e / N).part[p], U(k, e % N).part[p], sum);
      C.entries[e].part[p] = sum;
    });
  }
}

// Calls algorithm(std::type_identity<T>()) with the fastest type T for n×n matrices.
template <int N = 1, class Algorithm>
HWY_INLINE auto WithSquare(int n, Algorithm algorithm) {
  constexpr int kLargest = kSingleLayout || kScalarTarget ? 0 : 6;
  if constexpr (N > kLargest) {
    return algorithm(std::type_identity<Matrix>());
  } else {
    return n == N ? algorithm(std::type_identity<Square<N>>()) : WithSquare<N + 1>(n, algorithm);
  }
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
