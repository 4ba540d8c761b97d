// The discrete algebraic Riccati equation in lanes, by structure-preserving doubling. Nothing here
// inverts A, which is singular in all of the paper's examples.
#pragma once

#include "kernels/algebra/cholesky-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// x'Qx + 2u'Nx + u'Ru. Without an N it is convex, and with one it need not be.
struct StageCost {
  View<Lanes> Q;
  View<Lanes> R;
  View<Lanes> N = {};
};

struct Gain {
  Matrix K;
  Mask exists;  // elsewhere K means nothing
};

struct Regulator {
  Gain gain;
  Matrix P;
};

// The optimal gain (1) of the plant (A, B), and the stabilizing solution P. The gain exists if P
// does and R + B'PB is definite. P0 is a guess at P, such as a nearby plant's. A cost without an
// N needs none, and P0 may then be empty.
Regulator Lqr(const View<Lanes>& A, const View<Lanes>& B, const StageCost& cost, const Matrix& P0);

// What one step under the gain K adds to the cost-to-go P, where F = A − BK. It is zero at the
// solution.
Matrix BellmanResidual(const Matrix& F, const Matrix& K, const StageCost& cost, const Matrix& P);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
