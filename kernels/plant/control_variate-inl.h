// A term of mean zero that moves with FCE's loss in the next epoch.
//
// With V̄ the epoch's expected Gram matrix, δ = L⁺ vec((Σ w x') V̄⁻¹) is close to the noise in FCE's
// next estimate. Given the epoch's start, its mean is 0 and its covariance is L⁺ (W ⊗ V̄⁻¹) L⁺',
// exactly. So the part of c + g'e + e'He that depends on δ has a known mean, and no coefficient is
// fitted.
#pragma once

#include "kernels/plant/forecast-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Per step of the next epoch. `gain_offset` is K − K0 in the epoch that has ended.
inline Lanes ControlVariateTerm(const ControlVariate& variate, const ClosedLoop& loop,
                                const Matrix& gain_offset, const Forecast& forecast,
                                const EpochSums& sums) {
  const Matrix precision = Cholesky(forecast.gram).Solve(Matrix::Identity(loop.states()));
  const Matrix delta = variate.left_inverse * ((sums.cross - loop.H * sums.gram) * precision).Vec();
  const Matrix bias = variate.bias * gain_offset.Vec();
  return Dot(variate.gradient + variate.hessian * (bias + bias + delta), delta) -
         Dot(variate.trace_weight, precision);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
