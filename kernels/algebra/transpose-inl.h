// Transposition by squares of vectors, for the single layout.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/algebra/segment-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

#ifdef REGRETTA_SINGLE_LAYOUT

// Turns the rows of a square into its columns.
template <class D, std::size_t N>
HWY_INLINE void TransposeSquare(D d, hn::Vec<D> (&rows)[N]) {
  if constexpr (N > 1) {
    Unrolled<std::countr_zero(N)>([&](int /*round*/) REGRETTA_INLINE_LAMBDA {
      hn::Vec<D> next[N];
      Unrolled<N / 2>([&](int i) REGRETTA_INLINE_LAMBDA {
        next[i] = ConcatEven(d, rows[2 * i + 1], rows[2 * i]);
        next[i + N / 2] = ConcatOdd(d, rows[2 * i + 1], rows[2 * i]);
      });
      Unrolled<N>([&](int i) REGRETTA_INLINE_LAMBDA { rows[i] = next[i]; });
    });
  }
}

namespace transpose {

using Square = hn::Vec<Doubles>[kVectorWidth];

HWY_INLINE void LoadTransposed(const double* corner, std::ptrdiff_t stride, Square& square) {
  for (int k = 0; k < kVectorWidth; ++k) square[k] = LoadVector(corner + k * stride);
  TransposeSquare(Doubles(), square);
}

// Where the square that would start at `first` does start. The last overlaps the one before it.
HWY_INLINE int Start(int first, int size) { return std::min(first, size - kVectorWidth); }

}  // namespace transpose

// Copies a matrix whose rows are not adjacent in memory.
HWY_NOINLINE inline void CopyByColumns(const Constant a, const Target target) {
  if (a.row_stride != 1 || std::min(a.rows, a.cols) < kVectorWidth) {
    for (int i = 0; i < a.rows; ++i) {
      for (int j = 0; j < a.cols; ++j) target.Row(i)[j] = a(i, j);
    }
    return;
  }
  for (int row = 0; row < a.rows; row += kVectorWidth) {
    const int i = transpose::Start(row, a.rows);
    for (int col = 0; col < a.cols; col += kVectorWidth) {
      const int j = transpose::Start(col, a.cols);
      transpose::Square square;
      transpose::LoadTransposed(&a(i, j), a.col_stride, square);
      for (int k = 0; k < kVectorWidth; ++k) {
        hn::StoreU(square[k], Doubles(), AsDoubles(target.Row(i + k) + j));
      }
    }
  }
}

// Copies the upper triangle of an n×n matrix onto the lower, unless it is smaller than a square.
HWY_NOINLINE inline bool MirrorBySquares(const Target a, int n) {
  if (n < kVectorWidth) return false;
  for (int row = 0; row < n; row += kVectorWidth) {
    const int i = transpose::Start(row, n);
    for (int col = 0; col <= row; col += kVectorWidth) {
      const int j = transpose::Start(col, n);
      transpose::Square square;
      transpose::LoadTransposed(AsDoubles(a.Row(j) + i), a.row_stride, square);
      for (int k = 0; k < kVectorWidth; ++k) {
        double* to = AsDoubles(a.Row(i + k) + j);
        if (i < j + kVectorWidth) {
          const auto lower = hn::FirstN(Doubles(), i + k - j);
          square[k] = hn::IfThenElse(lower, square[k], LoadVector(to));
        }
        hn::StoreU(square[k], Doubles(), to);
      }
    }
  }
  return true;
}

#endif

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
