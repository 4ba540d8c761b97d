// Regulators, costs and covariances of many plants at once. The kernel solves them in lanes, and
// the few that it cannot vouch for are solved one by one, as a study's own plants are.
#pragma once

#include <cstddef>

#include "kernels/algebra/doubling.h"

namespace regretta {

// As kernels::SolveLqr, but K and P are NaN only where a plant has no stabilizing solution that
// double precision can find. Q need not see the unstable modes.
void SolveLqrStack(const kernels::LqrProblems& problems);

// Writes each solution of X = F X F' + W after the last. It is all NaN unless F is stable.
void SolveLyapunovStack(std::ptrdiff_t count, int states, kernels::MatrixStack F,
                        kernels::MatrixStack W, double* X);

// The gains u = −Kx on the plants (A, B), under noise of covariance W.
struct CostProblems {
  std::ptrdiff_t count = 0;
  int states = 0;
  int inputs = 0;
  kernels::MatrixStack A, B, K, Q, R, W;
};

// The long-run mean of x'Qx + u'Ru for each. It is infinite if A − BK is not stable, and NaN if a
// matrix holds a NaN.
void AverageCosts(const CostProblems& problems, double* costs);

}  // namespace regretta
