// A change of the states' coordinates, x̃ = to·x, that costs no accuracy.
//
// Squaring a closed loop that is far from normal cancels digits at every step. A fast-sampled plant
// in companion form is such a loop, and so is almost any once W = I. Every doubling is therefore
// done in coordinates in which the loop is nearly a contraction.
#pragma once

#include "engine/model/family.h"
#include "engine/model/lqr.h"

namespace regretta {

struct Coordinates {
  Matrix to;
  Matrix from;  // to⁻¹
  // What rounding took from `from`. Where `to` is ill-conditioned, the products below cancel, and
  // are formed in double-double arithmetic. It is empty where doubles suffice.
  Matrix from_remainder;

  // Each moves a matrix of the user's coordinates into these.
  [[nodiscard]] Matrix Dynamics(const Matrix& A) const;    // to·A·from
  [[nodiscard]] Matrix States(const Matrix& X) const;      // to·X, for B, x0 or a root of W
  [[nodiscard]] Matrix Gain(const Matrix& K) const;        // K·from
  [[nodiscard]] Matrix Covariance(const Matrix& W) const;  // to·W·to'
  [[nodiscard]] Matrix Cost(const Matrix& Q) const;        // from'·Q·from
  [[nodiscard]] Plant Of(const Plant& plant) const { return {Dynamics(plant.A), States(plant.B)}; }
};

// Coordinates in which ‖F‖ ≤ 1 for the optimal loop, and in which loops near it stay of moderate
// size. They follow the units of the states. `to` is upper triangular, and `lqr` solves the plant.
//
// As a rule they are those in which P = I. But a cost on outputs alone can leave P nearly singular,
// and P = I would then shrink some direction so far that any other gain or plant became huge. A
// better conditioned matrix that F also contracts then stands in for P.
//
// Form a closed loop there, as Ã − B̃K̃: rounding A − BK can already move its eigenvalues.
[[nodiscard]] Coordinates ContractingCoordinates(const Plant& plant, const Matrix& Q,
                                                 const Matrix& R, const Lqr& lqr);

// The coordinates of F's real Schur form, which serve a loop that comes without a cost.
[[nodiscard]] Coordinates SchurCoordinates(const Matrix& F);

}  // namespace regretta
