#include "engine/model/whitening.h"

#include <cmath>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"

namespace regretta {
namespace {

// Every state is charged as much again as P charges it. A much smaller weight would shrink the
// unobservable states so far that changes to them passed for round-off.
Matrix DefiniteCostToGo(const Family& family, const Lqr& lqr) {
  const double largest = lqr.P.diagonal().maxCoeff();
  const double fallback = largest > 0 ? largest : 1;
  Matrix weights = Matrix::Zero(lqr.P.rows(), lqr.P.cols());
  for (int i = 0; i < family.states(); ++i) {
    const bool charged = lqr.P(i, i) > 0 && (family.Q(i, i) > 0 || lqr.P(i, i) > 1e-30 * largest);
    weights(i, i) = charged ? lqr.P(i, i) : fallback;
  }
  const auto result = SolveLqr(family.nominal, family.Q + weights, family.R);
  const auto* inflated = std::get_if<Lqr>(&result);
  return inflated != nullptr ? inflated->P : Matrix(lqr.P + weights);
}

Matrix InverseOfUpper(const Matrix& U) {
  return SolveLower(U.transpose(), Matrix::Identity(U.rows(), U.cols())).transpose();
}

}  // namespace

Whitening::Whitening(const Family& family, const Lqr& lqr)
    : observable_(IsObservable(family.nominal.A, family.Q)) {
  if (observable_) to_state_ = ForgivingCholesky(lqr.P).transpose();
  if (!observable_ || !to_state_.allFinite()) {
    to_state_ = ForgivingCholesky(DefiniteCostToGo(family, lqr)).transpose();
  }
  const Matrix to_input = ForgivingCholesky(lqr.S).transpose();
  from_state_ = InverseOfUpper(to_state_);
  from_input_ = InverseOfUpper(to_input);
  nominal_ = Of(family.nominal);
  lqr_ = {.P = Symmetrized(from_state_.transpose() * lqr.P * from_state_),
          .S = Matrix::Identity(family.inputs(), family.inputs()),
          .K = to_input * lqr.K * from_state_,
          .F = to_state_ * lqr.F * from_state_};
  amplification_ = std::hypot(1, SpectralNorm(lqr_.K));
}

Plant Whitening::Of(const Plant& plant) const {
  const auto transformed = [&](const Matrix& X, const Matrix& right) -> Matrix {
    if (X.isZero(0)) return X;
    return to_state_ * X * right;
  };
  return {transformed(plant.A, from_state_), transformed(plant.B, from_input_)};
}

}  // namespace regretta
