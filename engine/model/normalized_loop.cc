#include "engine/model/normalized_loop.h"

#include <cmath>
#include <utility>

#include "engine/model/decompositions.h"
#include "engine/model/riccati.h"

namespace regretta {

NormalizedLoop::NormalizedLoop(const Plant& plant, const Matrix& Q, const Matrix& R, const Lqr& lqr)
    : states_(ContractingCoordinates(plant, Q, R, lqr)), Q_(states_.Cost(Q)) {
  const Matrix to_input = ForgivingCholesky(lqr.S).transpose();
  from_input_ = InvertLower(to_input.transpose()).transpose();
  plant_ = Of(plant);
  R_ = Symmetrized(from_input_.transpose() * R * from_input_);
  lqr_ = {.P = states_.Cost(lqr.P),
          .S = Matrix::Identity(R.rows(), R.cols()),
          .K = to_input * states_.Gain(lqr.K),
          .F = states_.Dynamics(lqr.F)};
  // Ill-conditioned coordinates magnify the rounding of P, K and F, so those are found afresh.
  if (states_.from_remainder.size() > 0) {
    if (std::optional<Lqr> solved = RiccatiByNewton(plant_, Q_, R_)) lqr_ = *std::move(solved);
  }
  amplification_ = std::hypot(1, SpectralNorm(lqr_.K));
}

Plant NormalizedLoop::Of(const Plant& plant) const {
  return {states_.Dynamics(plant.A), states_.States(plant.B) * from_input_};
}

Matrix NormalizedLoop::UserGain(const Matrix& K) const { return from_input_ * K * states_.to; }

Plant NormalizedLoop::OfRows(const Plant& rows) const {
  return {states_.Gain(rows.A), rows.B * from_input_};
}

}  // namespace regretta
