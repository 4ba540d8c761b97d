// The coordinates of the states and inputs in which P = I and S = I. Whatever is measured in them
// is free of the user's units.
#pragma once

#include "engine/model/family.h"
#include "engine/model/lqr.h"

namespace regretta {

class Whitening {
 public:
  // `lqr` solves the family's nominal plant. If that plant is not observable, P may be singular,
  // and the states are whitened by the solution for a definite Q instead.
  Whitening(const Family& family, const Lqr& lqr);

  // A plant, or a change of one, in these coordinates.
  [[nodiscard]] Plant Of(const Plant& plant) const;

  [[nodiscard]] bool observable() const { return observable_; }
  // The nominal plant and its regulator in these coordinates.
  [[nodiscard]] const Plant& nominal() const { return nominal_; }
  [[nodiscard]] const Lqr& lqr() const { return lqr_; }
  // k = √(1 + ‖K‖²), the most by which closing the loop can enlarge a plant change.
  [[nodiscard]] double amplification() const { return amplification_; }

 private:
  bool observable_;
  Matrix to_state_;    // x̃ = to_state_ · x
  Matrix from_state_;  // its inverse
  Matrix from_input_;  // u = from_input_ · ũ
  Plant nominal_;
  Lqr lqr_;
  double amplification_;
};

}  // namespace regretta
