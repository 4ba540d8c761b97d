#include "kernels/policies/least_squares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

Regression::Regression(const Model& model)
    : nominal_(Beside(model.F0, model.B0)),
      V_(Matrix::Zero(nominal_.cols, nominal_.cols)),
      Y_(Matrix::Zero(nominal_.rows, nominal_.cols)) {}

void Regression::Add(const EpochData& data) {
  const auto& [zz, xz] = data.AboutNominalGain();
  V_ = data.Discounted(std::move(V_)) + zz;
  Y_ = data.Discounted(std::move(Y_)) + (xz - nominal_ * zz);
  steps_ = data.Discounted(steps_) + data.steps();
}

Matrix NormalMatrix(Constant E, const Matrix& V, const Matrix* Omega) {
  const int n = E.cols / V.rows;
  Matrix images = E.Reshaped(E.rows * n, V.rows) * V;
  for (int i = 0; Omega != nullptr && i < E.rows; ++i) {
    images.Place(i * n, 0, *Omega * images.Rows(i * n, n));
  }
  return SymmetricProduct(E, images.Reshaped(E.rows, E.cols).T());
}

namespace least_squares {

Matrix SolveNormal(Matrix Gamma, const View<Lanes>& b, const Lanes& ridge,
                   const View<Lanes>* draw) {
  const bool definite = Any(0 < ridge);
  Gamma = std::move(Gamma).PlusDiagonal(ridge);
  if (!definite && draw == nullptr) return SolveSemidefinite(Gamma, b);
  const Cholesky cholesky(Gamma);
  Matrix theta = definite ? cholesky.Solve(b) : SolveSemidefinite(Gamma, b);
  return draw == nullptr ? theta : theta + cholesky.ColourInverse(Matrix(*draw));
}

Matrix Dense(const Basis& basis, const LeastSquares& problem) {
  const Matrix* Omega = problem.weight != nullptr ? &problem.weight->Omega : nullptr;
  const Constant E = basis.directions.Rows(0, problem.dimension);
  const Matrix b = E * (Omega == nullptr ? problem.Y : *Omega * problem.Y).Vec();
  return SolveNormal(NormalMatrix(E, problem.V, Omega), b, problem.ridge, problem.draw);
}

// Γ = (R V R') ⊗ Ω. Along the eigenvectors of Ω, each row of the plant is a small problem of its
// own, and rows with the same eigenvalue share their matrix.
Matrix Kronecker(const Basis& basis, const LeastSquares& problem) {
  const int n = problem.Y.rows;
  const Constant R = basis.row_space.Rows(0, problem.dimension / n);
  const Matrix V = Congruence(R, problem.V);
  const Matrix b = R * problem.Y.T();
  if (problem.weight == nullptr) return Matrix(SolveNormal(V, b, problem.ridge, nullptr).Vec());

  const auto& [omega, axes] = problem.weight->spectrum;
  const Matrix rotated = b * axes;
  Matrix theta(R.rows, n);
  for (int a = 0, count = 1; a < n; a += count) {
    for (count = 1; a + count < n && All(omega(a + count, 0) == omega(a, 0));) ++count;
    const View<Lanes> draw =
        problem.draw ? problem.draw->Reshaped(n, R.rows).Rows(a, count).T() : View<Lanes>();
    theta.Place(0, a,
                SolveNormal(omega(a, 0) * V, omega(a, 0) * rotated.Cols(a, count), problem.ridge,
                            problem.draw ? &draw : nullptr));
  }
  return Matrix((theta * axes.T()).Vec());
}

}  // namespace least_squares

Matrix Solve(const Basis& basis, const LeastSquares& problem) {
  return basis.row_space.rows > 0 ? least_squares::Kronecker(basis, problem)
                                  : least_squares::Dense(basis, problem);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
