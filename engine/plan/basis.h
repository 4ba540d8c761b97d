#pragma once

#include "engine/model/family.h"
#include "engine/model/regime.h"
#include "engine/study/stacked.h"

namespace regretta {

// The coordinates in which policies estimate θ. kernels::Basis describes the last two fields.
struct ParameterBasis {
  // All parameters: first the visible directions, then the redundant, then the hidden.
  Subspace space;
  int dimension = 0;
  int visible = 0;
  int redundant = 0;
  RowMajorMatrix directions;
  Matrix row_space;
};

// `row_space` is set if the family has a Kronecker form, and `directions` otherwise.
[[nodiscard]] ParameterBasis ChooseBasis(const Family& family, const Matrix& K0,
                                         const Structure& structure);

}  // namespace regretta
