// The learners once more: a step at a time, in the user's coordinates, and with none of the
// kernel's algebra. Nothing has a default but the keys that are absent from the formulas.
#pragma once

#include <vector>

#include "engine/plan/plan.h"
#include "kernels/kernel.h"

namespace regretta::restated {

// Equation (1), by iterating it until it settles.
Lqr IterateRiccati(const Family& family, const Vector& theta);

// N and b of the least squares for θ = Uμ, from G = Σ z z' and Y = Σ (x_next − A0 x − B0 u) z'.
struct NormalEquations {
  NormalEquations(const Family& family, const Matrix& U, const Matrix& G, const Matrix& Y,
                  const Matrix& Omega, double ridge);

  Matrix N;
  Vector b;
};

Matrix IntoBall(const Matrix& X, double radius);

struct Trajectory {
  double loss = 0;
  double cost_regret = 0;
  // By epoch.
  std::vector<double> visible_error;
  std::vector<double> parameter_error;
  std::vector<double> gain_error;
};

// One trajectory of a study with one cell, on the kernel's draws. The plan gives only the study,
// θ, the visible space, and the axes along which Thompson sampling draws.
Trajectory Simulate(const Plan& plan, const kernels::Kernel& kernel, std::int64_t index);

}  // namespace regretta::restated
