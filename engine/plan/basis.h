#pragma once

#include "engine/model/family.h"
#include "engine/model/regime.h"
#include "engine/plan/views.h"
#include "kernels/model.h"

namespace regretta {

// The coordinates in which policies estimate θ.
struct ParameterBasis : kernels::Basis {
  // All parameters: first the visible directions, then the redundant, then the hidden.
  Subspace space;
  Numbers numbers;
};

// Takes a matrix on (x, u) to the same map on (x, u + K0 x).
[[nodiscard]] Matrix AboutGain(const Plant& change, const Matrix& K0);

// `row_space` is set if the family has a Kronecker form, and `directions` otherwise.
[[nodiscard]] ParameterBasis ChooseBasis(const Family& family, const Matrix& K0,
                                         const Structure& structure);

}  // namespace regretta
