#pragma once

#include "engine/model/family.h"
#include "engine/model/regime.h"
#include "engine/plan/views.h"
#include "kernels/model.h"

namespace regretta {

// The coordinates in which policies estimate θ.
struct ParameterBasis : kernels::Basis {
  Subspace
      space;  // all parameters: first the visible directions, then the redundant, then the hidden
  Numbers numbers;
};

// `row_space` is set if the family has a Kronecker form, and `directions` otherwise.
[[nodiscard]] ParameterBasis ChooseBasis(const Family& family, const Matrix& K0,
                                         const Structure& structure);

}  // namespace regretta
