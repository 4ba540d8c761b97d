#include "engine/model/slopes.h"

#include <cmath>
#include <limits>
#include <vector>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/local_model.h"

namespace regretta {
namespace {

bool ExcitesEveryState(const LocalModel& model) {
  const Vector variances = SymmetricEigenvalues(Gram(model.state_root()));
  return variances.minCoeff() > 1e-13 * variances.maxCoeff();
}

// The E with covariance E'E for FCE's estimate from one step, in the directions that the columns of
// T make of `visible`. Its left inverse (15) weighs the entries alike in the user's coordinates.
Matrix FceErrorFactor(const Family& family, const Lqr& lqr, const Matrix& W,
                      const Subspace& visible, const LocalModel& model, const Matrix& T) {
  const Matrix L = VecColumns(visible.FactorChanges(family),
                              [&](const Plant& change) { return change.ClosedLoop(lqr.K); });
  auto [basis, inverse] = Orthonormalize(L * T);  // (LT)⁺ = inverse·basis'
  const Matrix left = visible.form() ? Matrix::Ones(1, 1) : Matrix(SemidefiniteRoot(W).transpose());
  const Matrix right = Solve(model.state_root(), model.loop().states().to).transpose();
  for (Eigen::Index i = 0; i < basis.cols(); ++i) {
    basis.col(i) = Vec(left * Reshaped(basis.col(i), left.rows(), right.rows()) * right);
  }
  return basis * inverse.transpose();
}

}  // namespace

double Slopes::Fce(double growth) const { return trace_hc * growth / std::log(growth); }

double Slopes::PooledFce(double growth) const { return trace_hi * (growth - 1) / std::log(growth); }

// An estimate from an epoch of N steps has the squared error tr C/N, and that epoch ends at
// T = N·γ/(γ − 1).
double Slopes::FceOnset(double growth, double radius) const {
  return trace_c / (radius * radius) * growth / (growth - 1);
}

// Pooled data hold several gains, whose differences act as exploration. That keeps the loss below
// its limit for as long as exploring pays.
double Slopes::PooledFceOnset(double radius) const {
  return trace_i_inverse / (radius * radius) + exploration_horizon;
}

// The work is done in the directions in which I is the identity.
Slopes PredictSlopes(const Family& family, const Lqr& lqr, const Subspace& visible,
                     const Matrix& W) {
  constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
  if (visible.dimension() == 0) return {};
  const LocalModel model(family, lqr, W, visible);
  const bool definite = IsPositiveDefinite(W);
  if (!definite && !ExcitesEveryState(model))
    return {kUndefined, kUndefined, kUndefined, kUndefined, kUndefined};

  const Matrix scores = model.Scores();
  const Matrix T = Orthonormalize(scores).T;
  const Matrix H = model.LossMatrix(T);
  // If L is square, FCE's estimate is the efficient one.
  const Matrix C = definite && scores.rows() == scores.cols()
                       ? Matrix::Identity(T.rows(), T.cols())
                       : Gram(FceErrorFactor(family, lqr, W, visible, model, T));
  const double rows = visible.form() ? W.trace() : 1;
  // Input noise of total size e costs e·nu, and leaves the loss T·tr(H (T·I + e·J)⁻¹) over T steps.
  // Its derivative at e = 0 changes sign at the exploration horizon.
  const Matrix J =
      Gram(VecColumns(model.weighted_changes(), [](const Plant& change) { return change.B; }) * T);
  Slopes slopes{.trace_hc = H.cwiseProduct(C).sum(),
                .trace_hi = H.trace(),
                .trace_c = rows * Gram(T).cwiseProduct(C).sum(),
                .trace_i_inverse = rows * T.squaredNorm(),
                .exploration_horizon = H.cwiseProduct(J).sum() / family.inputs()};
  if (!definite) slopes.trace_hi = slopes.trace_i_inverse = slopes.exploration_horizon = kUndefined;
  return slopes;
}

}  // namespace regretta
