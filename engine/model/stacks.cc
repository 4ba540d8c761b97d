#include "engine/model/stacks.h"

#include <algorithm>
#include <cmath>
#include <functional>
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

// X = F X F' + W.
struct Equation {
  Matrix F;
  Matrix W;
};

// Calls take(k, equation, X) for each equation_of(k), a few at a time to bound the memory. Each has
// a twin for W = I, whose solution shows whether the kernel's doubling was accurate.
void SolveEach(std::ptrdiff_t count, int n,
               const std::function<Equation(std::ptrdiff_t)>& equation_of,
               const std::function<void(std::ptrdiff_t, const Equation&,
                                        const std::optional<Matrix>&)>& take) {
  constexpr std::ptrdiff_t kAtOnce = 64;
  const Matrix identity = Matrix::Identity(n, n);
  struct Work {
    Equation equation;
    Matrix F_by_rows, X, twin;
  };
  std::vector<Work> work(std::min(kAtOnce, count), {{}, {}, identity, identity});
  for (std::ptrdiff_t first = 0; first < count; first += kAtOnce) {
    work.resize(std::min(kAtOnce, count - first));
    std::vector<kernels::LyapunovProblem> problems;
    for (std::ptrdiff_t k = first; auto& [equation, F_by_rows, X, twin] : work) {
      equation = equation_of(k++);
      F_by_rows = equation.F.transpose();
      problems.push_back({F_by_rows.data(), equation.W.data(), X.data()});
      problems.push_back({F_by_rows.data(), identity.data(), twin.data()});
    }
    kernels::SolveLyapunov(n, problems);
    for (std::ptrdiff_t i = 0; i < std::ssize(work); ++i) {
      const auto& [F, W] = work[i].equation;
      std::optional<Matrix> X = work[i].X;
      if (!problems[2 * i].solved || !DoublingIsAccurate(work[i].twin)) {
        X = F.allFinite() ? SolveLyapunov(F, W) : std::nullopt;
      }
      take(first + i, work[i].equation, X);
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
  SolveEach(
      count, n,
      [&](std::ptrdiff_t k) {
        return Equation{Nth(F, k, n, n), Symmetrized(Nth(W, k, n, n))};
      },
      [&](std::ptrdiff_t k, const Equation&, const std::optional<Matrix>& solution) {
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
    return Equation{F.transpose(), Symmetrized(stage)};
  };
  SolveEach(problems.count, n, cost_to_go,
            [&](std::ptrdiff_t k, const Equation& equation, const std::optional<Matrix>& P) {
              const Matrix W = Nth(problems.W, k, n, n);
              if (equation.F.hasNaN() || equation.W.hasNaN() || W.hasNaN()) {
                costs[k] = std::numeric_limits<double>::quiet_NaN();
              } else {
                costs[k] = P ? P->cwiseProduct(W).sum() : std::numeric_limits<double>::infinity();
              }
            });
}

}  // namespace regretta
