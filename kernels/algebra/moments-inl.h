// What the linear recursion x_{t+1} = G x_t + noise does over many steps, by repeated squaring of
// G.
#pragma once

#include <cstdint>

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

struct SecondMoments {
  Matrix sum;    // Σ_{t<N} E x_t x_t', if it was asked for
  Matrix last;   // E x_N x_N'
  Mask settled;  // G^N is negligible, so `last` solves the Lyapunov equation
};

enum class Wanted : bool { kLast, kLastAndSum };

inline constexpr std::int64_t kForever = std::int64_t{1} << 62;

// The second moments of N ≥ 1 steps from the state x, under noise of covariance W, in O(log N). A
// lane leaves off once ‖G^n‖² is below `negligible`: from there on its moments are stationary.
SecondMoments Propagate(const View<Lanes>& G, const Matrix& W, const Matrix& x, std::int64_t N,
                        Wanted wanted, double negligible = 1e-16);

// The least power of two h with ‖G^h‖ ≤ 1/2, which measures how fast the loop forgets. It is
// infinite if G is not stable.
Lanes HalvingTime(const View<Lanes>& G);

// Whether every eigenvalue of G lies inside the unit circle. It takes fewer squarings than
// HalvingTime.
Mask IsStable(const View<Lanes>& G);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
