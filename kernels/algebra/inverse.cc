#include "kernels/algebra/inverse-inl.h"

#include <array>
#include <utility>
#include <vector>

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace inverse {

HWY_INLINE void SwapWhere(const Mask& where, Lanes& a, Lanes& b) {
  const Lanes old_a = a;
  a = Select(where, b, a);
  b = Select(where, old_a, b);
}

// Threshold pivoting: a lane swaps rows only for a pivot several times larger.
HWY_NOINLINE Matrix WithPivoting(Matrix a) {
  struct RowSwap {
    int first;
    int second;
    Mask where;
  };
  const int n = a.rows;
  std::vector<RowSwap> swaps;
  for (int k = 0; k < n; ++k) {
    for (int i = k + 1; i < n; ++i) {
      const Mask better = 4 * Abs(a(k, k)) < Abs(a(i, k));
      if (!Any(better)) continue;
      for (int j = 0; j < n; ++j) SwapWhere(better, a(k, j), a(i, j));
      swaps.push_back({k, i, better});
    }
    const Lanes reciprocal = 1 / a(k, k);
    a(k, k) = 1;
    a.Place(k, 0, reciprocal * a.Rows(k, 1));
    for (int i = 0; i < n; ++i) {
      if (i == k) continue;
      const Lanes factor = a(i, k);
      a(i, k) = 0;
      SubtractProduct(a.Rows(i, 1), View<Lanes>::RowMajor(&factor, 1, 1), a.Rows(k, 1),
                      a.From(i, 0));
    }
  }
  for (; !swaps.empty(); swaps.pop_back()) {
    const RowSwap& swap = swaps.back();
    for (int i = 0; i < n; ++i) SwapWhere(swap.where, a(i, swap.first), a(i, swap.second));
  }
  return a;
}

#ifndef REGRETTA_SINGLE_LAYOUT

HWY_INLINE Lanes InvertBlock(Matrix& a) {
  static constexpr auto kBySize = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{InvertBlock<K + 1>...};
  }
  (std::make_integer_sequence<int, kHighestPanel>());
  return kBySize[a.rows - 1](a.begin());
}

#else

// Inverts a matrix of at most a panel's height in place, and returns its growth.
HWY_NOINLINE Lanes InvertBlock(Matrix& a) {
  constexpr int kSize = kHighestPanel;
  constexpr int kVectors = kSize / kVectorWidth;  // in a row
  const Doubles d;
  const auto segment = [&](int e) REGRETTA_INLINE_LAMBDA {
    const int first = e % kVectors * kVectorWidth;
    return Segment{first, e / kVectors < a.rows ? std::min(a.rows - first, kVectorWidth) : 0};
  };
  hn::Vec<Doubles> x[kSize * kVectors];
  Unrolled<kSize * kVectors>([&](int e) REGRETTA_INLINE_LAMBDA {
    x[e] = segment(e).length > 0 ? segment(e).Load(a, e / kVectors).vector : hn::Zero(d);
  });
  Lanes right[kSize * kSize];  // the scaled pivot rows, to the right of their pivots
  Unrolled<kSize>([&](int k) REGRETTA_INLINE_LAMBDA {
    if (k >= a.rows) return;
    const int held = k / kVectorWidth;
    const auto column = hn::Iota(d, 0);
    const auto at_k = hn::Eq(column, hn::Set(d, k % kVectorWidth));
    // Replaces entry k of row i, and returns its old value in every lane.
    const auto exchange = [&](int i, double value) REGRETTA_INLINE_LAMBDA {
      const auto old = x[i * kVectors + held];
      x[i * kVectors + held] = hn::IfThenElse(at_k, hn::Set(d, value), old);
      const auto lane = hn::Set(hn::RebindToSigned<Doubles>(), k % kVectorWidth);
      return hn::TableLookupLanes(old, hn::IndicesFromVec(d, lane));
    };
    const auto reciprocal = hn::Set(d, 1) / exchange(k, 1);
    Unrolled<kVectors>([&](int v) REGRETTA_INLINE_LAMBDA {
      x[k * kVectors + v] = reciprocal * x[k * kVectors + v];
      const auto later = hn::Gt(column, hn::Set(d, k - v * kVectorWidth));
      Segment{v * kVectorWidth, kVectorWidth}.Store(hn::IfThenElseZero(later, x[k * kVectors + v]),
                                                    right + k * kSize);
    });
    Unrolled<kSize>([&](int i) REGRETTA_INLINE_LAMBDA {
      if (i == k) return;
      const auto factor = exchange(i, 0);
      Unrolled<kVectors>([&](int v) REGRETTA_INLINE_LAMBDA {
        x[i * kVectors + v] = hn::NegMulAdd(factor, x[k * kVectors + v], x[i * kVectors + v]);
      });
    });
  });
  Unrolled<kSize * kVectors>([&](int e) REGRETTA_INLINE_LAMBDA {
    if (segment(e).length > 0) segment(e).Store(x[e], &a(e / kVectors, 0));
  });
  return SquaredNorm(View<Lanes>::RowMajor(right, a.rows, kSize));
}

#endif

// Eliminates the columns of the panel from `count` other rows, which start at `row`.
void Eliminate(const Matrix& panel, int first, Matrix& a, int row, int count) {
  if (count == 0) return;
  Matrix factors(count, panel.rows);
  const Target from = a.From(row, first);
  const Target to = factors.From(0, 0);
  for (int i = 0; i < count; ++i) {
    AlongRow(0, panel.rows, [&](Segment s) REGRETTA_INLINE_LAMBDA {
      s.Store(s.Load(from.Row(i)), to.Row(i));
      s.Store(Lanes(0), from.Row(i));
    });
  }
  SubtractProduct(a.Rows(row, count), factors, panel, a.From(row, 0));
}

// Returns the lanes in which that was safe.
Mask InvertWithoutPivoting(Matrix& a) {
  const int n = a.rows;
  if (n <= kHighestPanel) return InvertBlock(a) <= kSafeGrowth;
  Mask safe = !NoLane();
  for (int first = 0, end = 0; first < n; first = end) {
    end += NextPanel(n - first);
    Matrix block(a.Block(first, first, end - first, end - first));
    const Lanes growth = InvertBlock(block);
    Matrix panel = block * a.Rows(first, end - first);
    safe = safe & (growth + SquaredNorm(panel.Cols(end, n - end)) <= kSafeGrowth);
    panel.Place(0, first, block);
    Eliminate(panel, first, a, end, n - end);
    Eliminate(panel, first, a, 0, first);
    a.Place(first, 0, panel);
  }
  return safe;
}

Matrix Mended(const View<Lanes>& inverse, const Mask& safe, const View<Lanes>& a) {
  const Mask needed = (!safe) & IsFinite(a);  // a lane that has overflowed is past mending
  return Any(needed) ? Select(needed, WithPivoting(Matrix(a)), inverse) : Matrix(inverse);
}

}  // namespace inverse

Matrix Inverse(const View<Lanes>& a) {
  Matrix result(a);
  const Mask safe = inverse::InvertWithoutPivoting(result);
  if (All(safe)) return result;
  return inverse::Mended(result, safe, a);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
