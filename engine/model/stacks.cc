#include "engine/model/stacks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/lyapunov.h"
#include "engine/model/riccati.h"

namespace regretta {
namespace {

Matrix Nth(kernels::MatrixStack stack, std::ptrdiff_t k, int rows, int cols) {
  return CopyOf(kernels::Constant::RowMajor(stack.data + k * stack.stride, rows, cols));
}

void SetNth(double* stack, std::ptrdiff_t k, const Matrix& X) {
  Matrix::Map(stack + k * X.size(), X.cols(), X.rows()) = X.transpose();
}

// Calls take(k, equation, X) for each equation_of(k), a few at a time to bound the memory.
void ForEachCovariance(std::ptrdiff_t count, auto equation_of, auto take) {
  constexpr std::ptrdiff_t kAtOnce = 64;
  for (std::ptrdiff_t first = 0; first < count; first += kAtOnce) {
    std::vector<LyapunovEquation> equations(std::min(kAtOnce, count - first));
    for (std::ptrdiff_t i = 0; i < std::ssize(equations); ++i)
      equations[i] = equation_of(first + i);
    const std::vector<std::optional<Matrix>> solutions = SolveLyapunov(equations);
    for (std::ptrdiff_t i = 0; i < std::ssize(equations); ++i) {
      take(first + i, equations[i], solutions[i]);
    }
  }
}

}  // namespace

void SolveLqrStack(const kernels::LqrProblems& problems) {
  kernels::SolveLqr(problems);
  const int n = problems.states;
  const int m = problems.inputs;
  for (std::ptrdiff_t k = 0; k < problems.count; ++k) {
    if (!std::isnan(problems.K[k * m * n])) continue;
    const Plant plant{Nth(problems.A, k, n, n), Nth(problems.B, k, n, m)};
    const Matrix Q = Nth(problems.Q, k, n, n);
    const Matrix R = Nth(problems.R, k, m, m);
    const bool solvable = Q.allFinite() && R.allFinite() && IsStabilizable(plant);
    const std::optional<Lqr> lqr = solvable ? RiccatiByNewton(plant, Q, R) : std::nullopt;
    SetNth(problems.K, k, lqr ? lqr->K : NotANumber(m, n));
    SetNth(problems.P, k, lqr ? lqr->P : NotANumber(n, n));
  }
}

void SolveLyapunovStack(std::ptrdiff_t count, int states, kernels::MatrixStack F,
                        kernels::MatrixStack W, double* X) {
  const int n = states;
  ForEachCovariance(
      count,
      [&](std::ptrdiff_t k) {
        return LyapunovEquation{Nth(F, k, n, n), Symmetrized(Nth(W, k, n, n))};
      },
      [&](std::ptrdiff_t k, const LyapunovEquation&, const std::optional<Matrix>& solution) {
        SetNth(X, k, solution ? *solution : NotANumber(n, n));
      });
}

void AverageCosts(const CostProblems& problems, double* costs) {
  const int n = problems.states;
  const int m = problems.inputs;
  // The cost is tr(PW), where P = F'PF + Q + K'RK.
  const auto cost_to_go = [&](std::ptrdiff_t k) {
    const Matrix K = Nth(problems.K, k, m, n);
    const Matrix F = Nth(problems.A, k, n, n) - Nth(problems.B, k, n, m) * K;
    const Matrix stage = Nth(problems.Q, k, n, n) + K.transpose() * Nth(problems.R, k, m, m) * K;
    return LyapunovEquation{F.transpose(), Symmetrized(stage)};
  };
  ForEachCovariance(
      problems.count, cost_to_go,
      [&](std::ptrdiff_t k, const LyapunovEquation& equation, const std::optional<Matrix>& P) {
        const Matrix W = Nth(problems.W, k, n, n);
        if (equation.F.hasNaN() || equation.W.hasNaN() || W.hasNaN()) {
          costs[k] = std::numeric_limits<double>::quiet_NaN();
        } else {
          costs[k] = P ? P->cwiseProduct(W).sum() : std::numeric_limits<double>::infinity();
        }
      });
}

}  // namespace regretta
