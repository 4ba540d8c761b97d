// Structured least squares: the θ that best explains y = Σ θ_i E_i z, under a weight Ω.
//
// With G = Σ z z' and Y = Σ y z', it solves (N + ridge·I) θ = b, where N_ik = tr(Ω E_i G E_k') and
// b_i = tr(Ω Y E_i'). Without a ridge, it takes the solution of least norm.
#if defined(REGRETTA_POLICIES_LEAST_SQUARES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_POLICIES_LEAST_SQUARES_INL_H
#undef REGRETTA_POLICIES_LEAST_SQUARES_INL_H
#else
#define REGRETTA_POLICIES_LEAST_SQUARES_INL_H
#endif

#include <optional>

#include "kernels/policies/learner-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// Sums over transitions, with z = (x, u + K0 x) and y = x_next − A0 x − B0 u.
struct Regression {
  Matrix G;   // Σ z z'
  Matrix Y;   // Σ y z'
  Matrix yy;  // Σ y y'
  std::int64_t steps = 0;
};

// The regression of the epoch, added to that of earlier epochs.
inline Regression Pooled(const Regression& earlier, const Model& model, const Evidence& evidence) {
  const int n = model.B0.rows;
  const EpochSums& sums = evidence.sums;
  const Matrix T = ToStateAndInput(model, evidence, model.K0);
  const Matrix predict = model.F0 * T.Rows(0, n) + model.B0 * T.Rows(n, model.B0.cols);
  const Matrix cross = model.L * sums.cross;
  const Matrix ys = cross - predict * sums.gram;
  Regression now{Congruence(T, sums.gram), ys * T.T(),
                 Congruence(model.L, sums.next_gram) - predict * cross.T() - ys * predict.T(),
                 evidence.steps};
  if (earlier.steps == 0) return now;
  return {earlier.G + now.G, earlier.Y + now.Y, earlier.yy + now.yy, earlier.steps + now.steps};
}

struct LeastSquares {
  const Matrix& G;
  const Matrix& Y;
  int dimension;                   // the leading directions of the basis to estimate
  const Matrix* weight = nullptr;  // Ω; null: the identity
  double ridge = 0;
  const Matrix* draw = nullptr;  // if given, the answer gains (N + ridge·I)^(−1/2) times this
};

// Unless the ridge is set, it is that of a prior which spreads `dimension` parameters over the
// ball.
inline double RidgeFor(const Tuning& tuning, double radius, int dimension) {
  return tuning.ridge.value_or(dimension / (radius * radius));
}

namespace least_squares {

inline Matrix SolveNormal(Matrix N, const View<Lanes>& b, double ridge, const View<Lanes>* draw) {
  N = std::move(N).PlusDiagonal(ridge);
  if (ridge == 0 && draw == nullptr) return SolveSemidefinite(N, b);
  const Cholesky cholesky(N);
  Matrix theta = ridge == 0 ? SolveSemidefinite(N, b) : cholesky.Solve(Matrix(b));
  return draw == nullptr ? theta : theta + cholesky.ColourInverse(Matrix(*draw));
}

inline Matrix Dense(const Basis& basis, const LeastSquares& problem) {
  const Matrix* weight = problem.weight;
  const Constant E = basis.directions.Rows(0, problem.dimension);
  Matrix N(E.rows, E.rows);
  for (int i = 0; i < E.rows; ++i) {
    Matrix image = E.Rows(i, 1).Reshaped(problem.Y.rows, problem.Y.cols) * problem.G;
    if (weight != nullptr) image = *weight * image;
    const Matrix column = E.Rows(0, i + 1) * image.Vec();
    N.Place(0, i, column);
    N.Place(i, 0, column.T());
  }
  const Matrix b = E * (weight == nullptr ? problem.Y : *weight * problem.Y).Vec();
  return SolveNormal(std::move(N), b, problem.ridge, problem.draw);
}

// N = (R G R') ⊗ Ω. In the eigenvectors of Ω, each row of the plant is a small problem of its own.
inline Matrix Kronecker(const Basis& basis, const LeastSquares& problem) {
  const int n = problem.Y.rows;
  const Constant R = basis.row_space.Rows(0, problem.dimension / n);
  const Matrix G = Congruence(R, problem.G);
  const Matrix b = R * problem.Y.T();
  if (problem.weight == nullptr && problem.draw == nullptr) {
    return Matrix(SolveNormal(G, b, problem.ridge, nullptr).Vec());
  }
  const auto [omega, V] = SpectrumOf(problem.weight ? *problem.weight : Matrix::Identity(n));
  const Matrix turned = b * V;
  Matrix theta(R.rows, n);
  for (int a = 0; a < n; ++a) {
    const View<Lanes> draw = problem.draw ? problem.draw->Rows(a * R.rows, R.rows) : View<Lanes>();
    theta.Place(0, a,
                SolveNormal(omega(a, 0) * G, omega(a, 0) * turned.Cols(a, 1), problem.ridge,
                            problem.draw ? &draw : nullptr));
  }
  return Matrix((theta * V.T()).Vec());
}

}  // namespace least_squares

inline Matrix Solve(const Basis& basis, const LeastSquares& problem) {
  return basis.row_space.rows > 0 ? least_squares::Kronecker(basis, problem)
                                  : least_squares::Dense(basis, problem);
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
