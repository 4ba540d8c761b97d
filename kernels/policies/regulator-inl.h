// The regulator of an estimated plant. Arguments and results are in the user's coordinates, and the
// doubling is done in the model's frame.
#pragma once

#include "kernels/model.h"

#include "kernels/algebra/blocks-inl.h"
#include "kernels/algebra/riccati-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

struct LinearPlant {
  Matrix A;
  Matrix B;
};

// Equation (1), under the study's Q and R: by cyclic reduction where that is accurate.
Gain OptimalGain(const Model& model, const LinearPlant& plant);

// The regulator of Θ = [A B] under the stage cost z'Hz, which may have cross terms and need not be
// definite. With M = H + Θ'PΘ, the gain is M_uu⁻¹ M_ux, and exists if P does and M_uu is definite.
Regulator Lqr(const Model& model, const Matrix& Theta, const Matrix& H);

// The same under the study's Q and R, and as quick as OptimalGain.
Regulator OptimalRegulator(const Model& model, const Matrix& Theta);

struct Covariance {
  Matrix Sigma;
  Mask exists;  // F is stable
};

// The solution of Σ = F Σ F' + W.
Covariance StationaryCovariance(const Model& model, const Matrix& F, const Matrix& W);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
