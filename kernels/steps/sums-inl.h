// Sums of outer products over stored steps, in one part of the pack, by tiles that fill the
// registers. Each entry adds its terms in the order of time, whatever its tile.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The vectors of step t start at left + t · stride, and at right + t · stride.
struct StoredSteps {
  const Register* left;
  const Register* right;
  int steps;
  int stride;
  int part;
};

namespace sums {

inline constexpr int kMostRows = kScalarTarget ? 2 : kRegisters == 32 ? 4 : 3;
inline constexpr int kMostCols = kScalarTarget ? 3 : kRegisters == 32 ? 6 : 4;

// A tile on the diagonal leaves out what is below it.
template <int Rows, int Cols, bool Diagonal>
HWY_NOINLINE void Tile(const StoredSteps& stored, int row, int col, const Target sums) {
  Register* rows[Rows];
  Unrolled<Rows>([&](int i) REGRETTA_INLINE_LAMBDA {
    rows[i] = InRegister(&sums.Row(row + i)[col].part[stored.part]);
  });
  const auto each = [](auto visit) REGRETTA_INLINE_LAMBDA {
    Unrolled<Rows * Cols>([&](int e) REGRETTA_INLINE_LAMBDA {
      if (!Diagonal || e % Rows <= e / Rows) visit(e % Rows, e / Rows);
    });
  };
  Register sum[Rows][Cols];
  each([&](int i, int j) REGRETTA_INLINE_LAMBDA { sum[i][j] = rows[i][j * kParts]; });
  const Register* of_rows = stored.left + row;
  const Register* of_cols = stored.right + col;
  int steps = stored.steps;
  do {
    Register left[Rows];
    Register right;
    each([&](int i, int j) REGRETTA_INLINE_LAMBDA {
      if (i == 0) right = InRegister(of_cols[j]);
      if (j == (Diagonal ? i : 0)) left[i] = Diagonal ? right : InRegister(of_rows[i]);
      sum[i][j] = hn::MulAdd(left[i], right, sum[i][j]);
    });
    of_rows += stored.stride;
    of_cols += stored.stride;
  } while (--steps > 0);
  each([&](int i, int j) REGRETTA_INLINE_LAMBDA { rows[i][j * kParts] = sum[i][j]; });
}

}  // namespace sums

// Adds Σ left_t right_t' to a block of sums. In the symmetric form, the two are the same vector or
// `right` goes on after it, and the entries below the diagonal are left out.
inline void AddSums(const StoredSteps& stored, int rows, int cols, Target sums, Shape form) {
  using sums::kMostCols, sums::kMostRows;
  static constexpr auto kTiles = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{sums::Tile<K / 2 / kMostCols + 1, K / 2 % kMostCols + 1, K % 2 == 1>...};
  }
  (std::make_integer_sequence<int, 2 * kMostRows * kMostCols>());
  const bool upper = form == Shape::kSymmetric;
  for (int row = 0, height = 0; row < rows; row += height) {
    height = NextTile(rows - row, kMostRows);
    for (int col = upper ? row : 0, width = 0; col < cols; col += width) {
      const bool diagonal = upper && row == col;
      width = std::max(diagonal ? height : 1, NextTile(cols - col, kMostCols));
      kTiles[2 * ((height - 1) * kMostCols + width - 1) + diagonal](stored, row, col, sums);
    }
  }
}

// Adds Σ s_t (s_t, x_{t+1})', where s_t is on the left and x_{t+1} on the right. Only `width`
// entries of s_t are stored, and the others are 0.
inline void AddSteps(const StoredSteps& stored, int width, Matrix& sums) {
  StoredSteps square = stored;
  square.right = stored.left;
  const bool in_one_row = width == sums.rows && stored.right == stored.left + width;
  AddSums(square, width, in_one_row ? sums.cols : width, sums.From(0, 0), Shape::kSymmetric);
  if (in_one_row) return;
  AddSums(stored, width, sums.cols - sums.rows, sums.From(0, sums.rows), Shape::kGeneral);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
