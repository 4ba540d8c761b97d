// The linear-quadratic regulator in lanes, with no nearby solution to start from.
#pragma once

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

struct LqrSolution {
  Matrix K;
  Matrix P;
  Mask exists;  // elsewhere K and P mean nothing
};

LqrSolution Select(const Mask& where, const LqrSolution& yes, const LqrSolution& no);

// The stabilizing solution and its gain, unless there is none that double precision can find.
LqrSolution SolveLqr(const Matrix& A, const Matrix& B, const Matrix& Q, const Matrix& R);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
