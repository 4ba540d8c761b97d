// A plant and its regulator in the coordinates of the states and inputs in which P = I and S = I.
// Whatever is measured there is free of the user's units, and doubling there is accurate.
#pragma once

#include "engine/model/coordinates.h"
#include "engine/model/family.h"
#include "engine/model/lqr.h"

namespace regretta {

class NormalizedLoop {
 public:
  // `lqr` solves the plant. If its P is nearly singular, lqr().P is below I (coordinates.h).
  NormalizedLoop(const Plant& plant, const Matrix& Q, const Matrix& R, const Lqr& lqr);
  NormalizedLoop(const Family& family, const Lqr& lqr)
      : NormalizedLoop(family.nominal, family.Q, family.R, lqr) {}

  // A plant, or a change of one, in these coordinates.
  [[nodiscard]] Plant Of(const Plant& plant) const;
  // Rows of [A B] as functions of these states and inputs.
  [[nodiscard]] Plant OfRows(const Plant& rows) const;
  // A gain of these coordinates, or a change of one, in the user's.
  [[nodiscard]] Matrix UserGain(const Matrix& K) const;

  [[nodiscard]] const Coordinates& states() const { return states_; }
  [[nodiscard]] const Plant& plant() const { return plant_; }
  [[nodiscard]] const Matrix& Q() const { return Q_; }
  [[nodiscard]] const Matrix& R() const { return R_; }
  [[nodiscard]] const Lqr& lqr() const { return lqr_; }
  // k = √(1 + ‖K‖²), the most by which closing the loop can enlarge a plant change.
  [[nodiscard]] double amplification() const { return amplification_; }

 private:
  Coordinates states_;
  Matrix from_input_;  // u = from_input_ · ũ
  Plant plant_;
  Matrix Q_;
  Matrix R_;
  Lqr lqr_;
  double amplification_;
};

}  // namespace regretta
