#pragma once

#include "engine/model/lqr.h"
#include "engine/model/regime.h"
#include "engine/plan/basis.h"

namespace regretta {

// What follows from the study's system and noise alone, and is known to every policy.
struct Nominal {
  Lqr lqr;
  Structure structure;
  ParameterBasis basis;
  Matrix L;  // chol(W)
  Matrix L_inverse;
  Vector whitened_x0;
  Matrix whitened_samples;
};

}  // namespace regretta
