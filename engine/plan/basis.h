#pragma once

#include "engine/model/family.h"
#include "engine/model/regime.h"

namespace regretta {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// The coordinates in which policies estimate θ. kernels::Basis describes the last two fields.
struct ParameterBasis {
  Matrix U;  // orthogonal; its first `visible` columns span M
  int visible = 0;
  RowMajorMatrix directions;
  Matrix row_space;
};

// Finds the Kronecker structure if the parameters are all the entries of some columns of [A B].
[[nodiscard]] ParameterBasis ChooseBasis(const Family& family, const Matrix& K0,
                                         const Structure& structure);

}  // namespace regretta
