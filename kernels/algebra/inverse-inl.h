// The inverse of a general square matrix in lanes. A singular lane gives infinities or NaN.
#if defined(REGRETTA_ALGEBRA_INVERSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_INVERSE_INL_H
#undef REGRETTA_ALGEBRA_INVERSE_INL_H
#else
#define REGRETTA_ALGEBRA_INVERSE_INL_H
#endif

#include <vector>

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

namespace inverse {

HWY_INLINE void SwapWhere(const Mask& where, Lanes& a, Lanes& b) {
  const Lanes old_a = a;
  a = Select(where, b, a);
  b = Select(where, old_a, b);
}

struct RowSwap {
  int first;
  int second;
  Mask where;
};

// Threshold pivoting: a lane swaps rows only for a pivot several times larger, which is rare.
inline void ChoosePivot(Matrix& a, int k, std::vector<RowSwap>& swaps) {
  for (int i = k + 1; i < a.rows; ++i) {
    const Mask better = 4 * Abs(a(k, k)) < Abs(a(i, k));
    if (!Any(better)) continue;
    for (int j = 0; j < a.cols; ++j) SwapWhere(better, a(k, j), a(i, j));
    swaps.push_back({k, i, better});
  }
}

// One step of Gauss-Jordan elimination in place.
inline void Eliminate(Matrix& a, int k) {
  const int n = a.rows;
  Lanes* HWY_RESTRICT pivot_row = &a(k, 0);
  const Lanes reciprocal = 1 / pivot_row[k];
  pivot_row[k] = 1;
  for (int j = 0; j < n; ++j) pivot_row[j] = pivot_row[j] * reciprocal;
  for (int i = 0; i < n; ++i) {
    if (i == k) continue;
    Lanes* HWY_RESTRICT row = &a(i, 0);
    const Lanes factor = row[k];
    row[k] = 0;
    for (int j = 0; j < n; ++j) row[j] = NegMulAdd(factor, pivot_row[j], row[j]);
  }
}

}  // namespace inverse

inline Matrix Inverse(Matrix a) {
  std::vector<inverse::RowSwap> swaps;
  for (int k = 0; k < a.rows; ++k) {
    inverse::ChoosePivot(a, k, swaps);
    inverse::Eliminate(a, k);
  }
  for (; !swaps.empty(); swaps.pop_back()) {
    const inverse::RowSwap& swap = swaps.back();
    for (int i = 0; i < a.rows; ++i) {
      inverse::SwapWhere(swap.where, a(i, swap.first), a(i, swap.second));
    }
  }
  return a;
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
