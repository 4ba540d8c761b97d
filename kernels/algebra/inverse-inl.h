// The inverse of a general square matrix in lanes, by Gauss-Jordan elimination in place. A singular
// lane gives infinities or NaN.
//
// Few matrices need pivoting. So the elimination runs by blocks and without it, and is repeated
// with it in the lanes in which the pivots turn out to have been small.
#pragma once

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

Matrix Inverse(const View<Lanes>& a);

namespace inverse {

// A panel is eliminated safely if the squares of its entries to the right of their pivots, once
// they are divided by those, sum to no more than this.
inline constexpr double kSafeGrowth = 1e3;

#ifndef REGRETTA_SINGLE_LAYOUT
// Inverts N×N adjacent entries in place, and returns their growth.
template <int N>
HWY_NOINLINE Lanes InvertBlock(Lanes* HWY_RESTRICT a) {
  Lanes growth = 0;
  for (int p = 0; p < kParts; ++p) {
    Register x[N * N];
    Unrolled<N * N>([&](int e) REGRETTA_INLINE_LAMBDA { x[e] = a[e].part[p]; });
    Unrolled<N>([&](int k) REGRETTA_INLINE_LAMBDA {
      const Register reciprocal = reg::Set(1) / x[k * N + k];
      Unrolled<N>([&](int j) REGRETTA_INLINE_LAMBDA {
        const Register scaled = x[k * N + j] = j == k ? reciprocal : reciprocal * x[k * N + j];
        if (j > k) growth.part[p] = hn::MulAdd(scaled, scaled, growth.part[p]);
      });
      Unrolled<N>([&](int i) REGRETTA_INLINE_LAMBDA {
        if (i == k) return;
        // Not std::exchange, which is compiled for no SIMD target and passes vectors differently.
        const Register factor = x[i * N + k];
        x[i * N + k] = reg::Set(0);
        Unrolled<N>([&](int j) REGRETTA_INLINE_LAMBDA {
          x[i * N + j] = hn::NegMulAdd(factor, x[k * N + j], x[i * N + j]);
        });
      });
    });
    Unrolled<N * N>([&](int e) REGRETTA_INLINE_LAMBDA { a[e].part[p] = x[e]; });
  }
  return growth;
}
#endif

// Replaces the lanes of the inverse that are not safe.
Matrix Mended(const View<Lanes>& inverse, const Mask& safe, const View<Lanes>& a);

}  // namespace inverse

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
