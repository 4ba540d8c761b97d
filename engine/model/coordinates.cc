#include "engine/model/coordinates.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/model/decompositions.h"
#include "engine/model/wide_matrix.h"

namespace regretta {
namespace {

WideMatrix ExactFrom(const Coordinates& coordinates) {
  return Widened(coordinates.from) + Widened(coordinates.from_remainder);
}

// to⁻¹ = from·(to·from)⁻¹, where the last matrix is near I and needs no pivoting.
Coordinates WithExactInverse(Matrix to, const Matrix& from) {
  const WideMatrix inverse = RightDivide(Widened(from), Widened(to) * Widened(from));
  const Matrix rounded = Rounded(inverse);
  return {std::move(to), rounded, Rounded(inverse - Widened(rounded))};
}

Coordinates FromUpperTriangle(Matrix to) {
  constexpr double kLargestCancellation = 30;
  Matrix from = InvertLower(to.transpose()).transpose();
  if ((to.cwiseAbs() * from.cwiseAbs()).maxCoeff() > kLargestCancellation) {
    return WithExactInverse(std::move(to), from);
  }
  return {std::move(to), std::move(from), Matrix()};
}

// The coordinates in which the metric is I.
Coordinates Normalizing(const Matrix& metric) {
  return FromUpperTriangle(ForgivingCholesky(metric).transpose());
}

// P_ii where it is more than round-off, and 0 elsewhere. A state has a cost if Q weighs it, or if
// it moves states that have one and those moves do not cancel.
Vector CostOfEachState(const Matrix& A, const Matrix& Q, const Matrix& P) {
  constexpr double kCancelled = 1e-20;
  Vector costs = Vector::Zero(Q.rows());
  for (Eigen::Index i = 0; i < costs.size(); ++i) {
    if (Q(i, i) > 0) costs[i] = std::max(P(i, i), Q(i, i));
  }
  const Matrix moves = A.cwiseAbs2();
  for (Eigen::Index round = 1; round < costs.size(); ++round) {
    const Vector moved = moves.transpose() * costs;
    for (Eigen::Index i = 0; i < costs.size(); ++i) {
      if (moved[i] > 0 && P(i, i) > kCancelled * moved[i]) costs[i] = P(i, i);
    }
  }
  return costs;
}

// A positive weight for each state, which follows its unit: its cost, or else the reciprocal of the
// variance that the inputs and the other states give it, at sizes of unit cost. Only a state that
// is cut off from all of those has no such scale, and it takes the largest weight.
Vector StateWeights(const Plant& plant, const Vector& costs, const Lqr& lqr) {
  if (costs.minCoeff() > 0) return costs;
  Matrix drive = plant.B * SolvePositiveDefinite(lqr.S, plant.B.transpose());
  for (Eigen::Index i = 0; i < costs.size(); ++i) {
    if (costs[i] > 0) drive(i, i) += 1 / costs[i];
  }
  const Vector variances = SolveLyapunov(lqr.F, drive).value_or(drive).diagonal();
  Vector weights = costs;
  for (Eigen::Index i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0 && variances[i] > 0) weights[i] = 1 / variances[i];
  }
  const double largest = weights.isZero(0) ? 1 : weights.maxCoeff();
  std::replace(weights.begin(), weights.end(), 0.0, largest);
  return weights;
}

// P plus the cost-to-go of a weight on every state, scaled so that it at most doubles the cost of a
// state that Q weighs. F contracts both terms. `lqr` and the result are in `coordinates`.
std::optional<Matrix> DefiniteCostToGo(const Lqr& lqr, const Coordinates& coordinates,
                                       const Matrix& Q, const Vector& weights) {
  const std::optional<Matrix> added =
      SolveLyapunov(lqr.F.transpose(), coordinates.Cost(weights.asDiagonal()));
  if (!added) return std::nullopt;
  const Matrix added_for_user = coordinates.to.transpose() * *added * coordinates.to;
  double growth = 1;
  for (Eigen::Index i = 0; i < weights.size(); ++i) {
    if (Q(i, i) > 0) growth = std::max(growth, added_for_user(i, i) / weights[i]);
  }
  return lqr.P + *added / growth;
}

}  // namespace

Matrix Coordinates::Dynamics(const Matrix& A) const {
  if (A.isZero(0)) return A;
  if (from_remainder.size() == 0) return to * A * from;
  return Rounded(Widened(to) * Widened(A) * ExactFrom(*this));
}

Matrix Coordinates::States(const Matrix& X) const {
  if (from_remainder.size() == 0) return to * X;
  return Rounded(Widened(to) * Widened(X));
}

Matrix Coordinates::Gain(const Matrix& K) const {
  if (from_remainder.size() == 0) return K * from;
  return Rounded(Widened(K) * ExactFrom(*this));
}

Matrix Coordinates::Covariance(const Matrix& W) const {
  if (from_remainder.size() == 0) return Symmetrized(to * W * to.transpose());
  return Symmetrized(Rounded(Widened(to) * Widened(W) * Widened(to.transpose())));
}

Matrix Coordinates::Cost(const Matrix& Q) const {
  if (from_remainder.size() == 0) return Symmetrized(from.transpose() * Q * from);
  const WideMatrix inverse = ExactFrom(*this);
  return Symmetrized(Rounded(inverse.transpose() * Widened(Q) * inverse));
}

Coordinates ContractingCoordinates(const Plant& plant, const Matrix& Q, const Matrix& R,
                                   const Lqr& lqr) {
  // P itself serves if it is well conditioned. So it does if Q weighs every direction, as an
  // ill-conditioned P is then the fault of the user's coordinates, which it undoes.
  const Vector costs = CostOfEachState(plant.A, Q, lqr.P);
  const bool well_conditioned = costs.minCoeff() > 0 && ScaledEigenvaluesExceed(lqr.P, 1e-4);
  if (well_conditioned || ScaledEigenvaluesExceed(Q - 1e-6 * lqr.P, 1e-14)) {
    return Normalizing(lqr.P);
  }

  const Vector weights = StateWeights(plant, costs, lqr);
  const Matrix identity = Matrix::Identity(Q.rows(), Q.cols());
  const std::optional<Matrix> metric = DefiniteCostToGo(lqr, {identity, identity, {}}, Q, weights);
  if (metric && ScaledEigenvaluesExceed(*metric, 1e-12)) return Normalizing(*metric);

  // The loop is so far from normal that rounding has blurred the metric's least eigenvalues. They
  // show once it is nearer to I.
  Coordinates rough = Normalizing(metric.value_or(lqr.P) + 1e-15 * Matrix(weights.asDiagonal()));
  const auto solution = SolveLqr(rough.Of(plant), rough.Cost(Q), R);
  const auto* moved = std::get_if<Lqr>(&solution);
  if (moved == nullptr) return rough;
  const std::optional<Matrix> sharper = DefiniteCostToGo(*moved, rough, Q, weights);
  const std::optional<Matrix> correction = sharper ? Cholesky(*sharper) : std::nullopt;
  return correction ? FromUpperTriangle(correction->transpose() * rough.to) : rough;
}

Coordinates SchurCoordinates(const Matrix& F) {
  const SchurForm schur = BalancedSchur(F);
  return WithExactInverse(schur.to, schur.from);
}

}  // namespace regretta
