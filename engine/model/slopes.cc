#include "engine/model/slopes.h"

#include <cmath>
#include <limits>
#include <vector>

#include "engine/model/decompositions.h"
#include "engine/model/sensitivity.h"

namespace regretta {
namespace {

using Eigen::Index;

// The Cholesky factor of Σ = FΣF' + W.
Matrix StationaryRoot(const Lqr& lqr, const Matrix& W) {
  return ForgivingCholesky(
      SolveLyapunov(lqr.F, Symmetrized(W)).value_or(W * std::numeric_limits<double>::quiet_NaN()));
}

Matrix InverseOfLower(const Matrix& L) {
  return SolveLower(L, Matrix::Identity(L.rows(), L.cols()));
}

// The columns vec(Z v), one for each change.
Matrix ClosedLoopColumns(const std::vector<Plant>& changes, const Matrix& K) {
  Matrix columns(K.cols() * K.cols(), static_cast<Index>(changes.size()));
  for (Index i = 0; i < columns.cols(); ++i) {
    Eigen::Map<Matrix>(columns.col(i).data(), K.cols(), K.cols()) = changes[i].A - changes[i].B * K;
  }
  return columns;
}

// Replaces each column vec(X) by vec(left · X · right), for square `left` and `right`.
Matrix Sandwiched(const Matrix& left, Matrix columns, const Matrix& right) {
  for (Index i = 0; i < columns.cols(); ++i) {
    Eigen::Map<Matrix> X(columns.col(i).data(), left.rows(), right.rows());
    X = left * X * right;
  }
  return columns;
}

}  // namespace

std::optional<double> NoiseInformation(kernels::Law law, double degrees) {
  switch (law) {
    case kernels::Law::kGaussian:
      return 1;
    case kernels::Law::kLaplace:
      return 2;
    case kernels::Law::kStudentT:
      // (ν + 1)/(ν + 3) at unit scale, where the variance is ν/(ν − 2).
      return (1 - 2 / (degrees + 3)) / (1 - 2 / degrees);
    case kernels::Law::kUniform:
    case kernels::Law::kRademacher:
    case kernels::Law::kRecorded:
      break;
  }
  return std::nullopt;
}

Matrix FisherInformation(const Family& family, const Lqr& lqr, const Matrix& W, double j) {
  return j * Gram(Sandwiched(InverseOfLower(ForgivingCholesky(W)),
                             ClosedLoopColumns(family.parameters, lqr.K), StationaryRoot(lqr, W)));
}

double Slopes::Fce(double growth) const { return trace_hc * growth / std::log(growth); }

double Slopes::PooledFce(double growth) const { return trace_hi * (growth - 1) / std::log(growth); }

// H, C and I are each a Gram matrix. Working on their factors avoids squaring a condition number.
Slopes PredictSlopes(const Family& family, const Lqr& lqr, const Matrix& visible, const Matrix& W) {
  const std::vector<Plant> changes = ChangesAlong(family, visible);
  const Matrix noise_root = ForgivingCholesky(W);
  const Matrix state_root = StationaryRoot(lqr, W);

  const std::vector<Sensitivity> sensitivities = Sensitivities(family.nominal, lqr, changes);
  Matrix D(lqr.K.size(), visible.cols());
  for (Index i = 0; i < D.cols(); ++i) D.col(i) = sensitivities[i].DK.reshaped();
  D = Sandwiched(ForgivingCholesky(lqr.S).transpose(), std::move(D), state_root);  // H = D'D

  const Matrix L = ClosedLoopColumns(changes, lqr.K);
  const Matrix scores = Sandwiched(InverseOfLower(noise_root), L, state_root);  // I = scores'scores
  const double trace_hi = (D * Orthonormalize(scores).T).squaredNorm();
  if (L.rows() == L.cols()) return {trace_hi, trace_hi};  // L is invertible, so C = I⁻¹

  const auto [basis, T] = Orthonormalize(L);  // L⁺ = T basis'
  const Matrix errors =
      Sandwiched(noise_root.transpose(), basis, InverseOfLower(state_root).transpose());
  return {Gram(D * T).cwiseProduct(Gram(errors)).sum(), trace_hi};
}

}  // namespace regretta
