#pragma once

#include "engine/model/coordinates.h"
#include "engine/model/lqr.h"
#include "engine/model/regime.h"
#include "engine/plan/basis.h"
#include "engine/study/read.h"

namespace regretta {

// What follows from the study's system and noise alone, and is known to every policy. Without a
// model the nominal plant is 0, and so is its gain.
struct Nominal {
  Lqr lqr;
  Structure structure;
  ParameterBasis basis;
  Matrix first_gain;              // system.gain, or else K0
  double least_state_weight = 0;  // λ_min(Q)
  Matrix W_root;                  // W = L L', with Cholesky's L unless W is singular
  bool singular_noise = false;
  kernels::Model model;
  Numbers numbers;  // of the model
};

[[nodiscard]] Nominal AnalyzeNominal(const CheckedStudy& checked);

// Whether doubling is accurate in the coordinates that `map` takes to those in which P = I.
[[nodiscard]] bool IsWellConditioned(const Matrix& map, const Matrix& inverse);

}  // namespace regretta
