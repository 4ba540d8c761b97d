// The tiles of a matrix product in the single layout. A row of a tile is a few vectors of the
// result, to which each entry of A adds its multiple of a row of B.
#include <algorithm>
#include <array>
#include <utility>

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace product {

inline constexpr int kMostRows = kScalarTarget ? 2 : kRegisters == 32 ? 8 : 4;
inline constexpr int kMostVectors = 3;

// The entries from (row, col) on. The last vector of each row may be cut short.
template <int Rows, int Vectors>
HWY_NOINLINE void Tile(const Operands<Lanes, Lanes>& operands, int row, int col) {
  constexpr int kLast = (Vectors - 1) * kVectorWidth;
  const View<Lanes> a = operands.a.Rows(row, Rows);
  const View<Lanes> b = operands.b.Cols(col, 0);
  const Target c = operands.c.From(row, col);
  const Segment last{kLast, std::min(operands.b.cols - col - kLast, kVectorWidth)};
  const hn::Mask<Doubles> within = last.Within();
  const auto segment = [&](int v) REGRETTA_INLINE_LAMBDA {
    return v == Vectors - 1 ? last : Segment{v * kVectorWidth, kVectorWidth};
  };
  const auto load = [&](const Lanes* from, int v) REGRETTA_INLINE_LAMBDA {
    return v == Vectors - 1 ? last.LoadMasked(from, within).vector : segment(v).Load(from).vector;
  };
  const auto each = [](auto visit) REGRETTA_INLINE_LAMBDA {
    Unrolled<Rows * Vectors>([&](int e)
                                 REGRETTA_INLINE_LAMBDA { visit(e / Vectors, e % Vectors); });
  };

  hn::Vec<Doubles> sum[Rows][Vectors];
  if (operands.formula == Formula::kProduct) {
    each([&](int i, int v) REGRETTA_INLINE_LAMBDA { sum[i][v] = hn::Zero(Doubles()); });
  } else {
    const hn::Vec<Doubles> sign = operands.Sign();
    each([&](int i, int v) REGRETTA_INLINE_LAMBDA {
      sum[i][v] = hn::Xor(sign, load(&operands.start(row + i, col), v));
    });
  }
  const Lanes* column_of_a = a.data;
  const Lanes* row_of_b = b.data;
  const auto left = [&](int i, int k) REGRETTA_INLINE_LAMBDA {
    return Entries(column_of_a[i * a.row_stride + k * a.col_stride]).vector;
  };
  for (int k = operands.Inner(row); k > 0; --k) {
    hn::Vec<Doubles> right[Vectors];
    each([&](int i, int v) REGRETTA_INLINE_LAMBDA {
      if (i == 0) right[v] = InRegister(load(row_of_b, v));
      sum[i][v] = hn::MulAdd(left(i, 0), right[v], sum[i][v]);
    });
    column_of_a += a.col_stride;
    row_of_b += b.row_stride;
  }
  if (operands.formula == Formula::kDifference) {
    each([&](int i, int v) REGRETTA_INLINE_LAMBDA { sum[i][v] = hn::Neg(sum[i][v]); });
  } else if (operands.formula == Formula::kSubstitution) {
    Unrolled<Rows>([&](int k) REGRETTA_INLINE_LAMBDA {
      each([&](int i, int v) REGRETTA_INLINE_LAMBDA {
        if (i == k) sum[i][v] = sum[i][v] * hn::Neg(left(i, k));
        if (i > k) sum[i][v] = hn::MulAdd(left(i, k), sum[k][v], sum[i][v]);
      });
    });
  }
  if (last.length == kVectorWidth) {
    each([&](int i, int v) REGRETTA_INLINE_LAMBDA {
      Segment{v * kVectorWidth, kVectorWidth}.Store(sum[i][v], c.Row(i));
    });
  } else {
    each([&](int i, int v) REGRETTA_INLINE_LAMBDA { segment(v).Store(sum[i][v], c.Row(i)); });
  }
}

HWY_NOINLINE void Tiled(const Operands<Lanes, Lanes>& operands) {
  static constexpr auto kTiles = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{Tile<K / kMostVectors + 1, K % kMostVectors + 1>...};
  }
  (std::make_integer_sequence<int, kMostRows * kMostVectors>());
  const int rows = operands.a.rows;
  const int vectors = (operands.b.cols + kVectorWidth - 1) / kVectorWidth;
  for (int i = 0, height = 0; i < rows; i += height) {
    // Full heights keep the triangle's steps in line with the vectors.
    height = operands.upper ? std::min(rows - i, kMostRows) : NextTile(rows - i, kMostRows);
    for (int v = operands.upper ? i / kVectorWidth : 0, width = 0; v < vectors; v += width) {
      width = NextTile(vectors - v, kMostVectors);
      kTiles[(height - 1) * kMostVectors + width - 1](operands, i, v * kVectorWidth);
    }
  }
}

// Whether the rows of the result are too short for a tile, beside long rows of A and columns of B.
bool SuitsDotProducts(const View<Lanes>& a, const View<Lanes>& b) {
  return a.col_stride == 1 && b.row_stride == 1 && (b.cols == 1 || 16 * b.cols <= a.cols);
}

HWY_NOINLINE Matrix Multiply(const View<Lanes> a, const View<Lanes> b, bool symmetric) {
  Matrix c(a.rows, b.cols);
  if (b.cols == 1 && a.row_stride == 1) {
    Tiled({b.T(), a.T(), {c.begin(), a.rows}});
  } else if (SuitsDotProducts(a, b)) {
    for (int i = 0; i < a.rows; ++i) {
      for (int j = symmetric ? i : 0; j < b.cols; ++j)
        c(i, j) = Dot(a.Rows(i, 1), b.Cols(j, 1).T());
    }
  } else if (HasReadableRows(b)) {
    Tiled({.a = a, .b = b, .c = c.From(0, 0), .upper = symmetric});
  } else {
    Tiled({.a = a, .b = Matrix(b), .c = c.From(0, 0), .upper = symmetric});
  }
  if (symmetric) c.Mirror();
  return c;
}

void Tiled(const Operands<double, Lanes>& operands) {
  const auto& [a, b, c, formula, start, upper] = operands;
  if (HasReadableRows(start)) return Tiled({AsLanes(a), b, c, formula, AsLanes(start), upper});
  Tiled({AsLanes(a), b, c, formula, Matrix(start), upper});
}

}  // namespace product

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
