// The optimal gain by cyclic reduction, which takes less than half the work of the doubling in
// riccati-inl.h, but needs a definite Q and a well conditioned plant.
//
// With G = B R⁻¹B' and E = A Q⁻¹A', the matrix M = P⁻¹ + G solves
//   M = Q⁻¹ + G − (A Q⁻¹)' (M + E)⁻¹ (A Q⁻¹),
// and then K = R⁻¹B' M⁻¹ A and P = Q + A'M⁻¹A. That equation belongs to a block tridiagonal system
// in the costates, one for each step. Each round eliminates every other one.
#pragma once

#include "kernels/algebra/riccati-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Round-off grows with the condition number κ, which is the mean over the states of
// (Q⁻¹ + G + E)_jj P_jj. The gain is refused in the lanes in which κ is above `largest_condition`.
// P is formed only if a place is given for it.
Gain GainByCyclicReduction(const Matrix& A, const Matrix& B, Constant Q, Constant Q_inverse,
                           Constant R_inverse, double largest_condition, Matrix* P = nullptr);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
