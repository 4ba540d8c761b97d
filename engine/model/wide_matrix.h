// Matrices of QD's double-doubles, which carry about 32 digits on every platform. They serve the
// few residuals whose terms cancel.
#pragma once

#include <qd/dd_real.h>

#include "engine/model/product.h"

namespace regretta {

using WideMatrix = Eigen::Matrix<dd_real, Eigen::Dynamic, Eigen::Dynamic>;

[[nodiscard]] WideMatrix Widened(const Matrix& X);
[[nodiscard]] Matrix Rounded(const WideMatrix& X);

// Eigen's own product would take longer to compile, and skip none of the zeros of Y.
[[nodiscard]] WideMatrix WideProduct(const WideMatrix& X, const WideMatrix& Y);
WideMatrix operator*(const MatrixOf<dd_real> auto& X, const MatrixOf<dd_real> auto& Y) {
  return WideProduct(X, Y);
}

// Y X⁻¹ by elimination without pivoting, for an X that is definite, triangular or near I.
[[nodiscard]] WideMatrix RightDivide(WideMatrix Y, WideMatrix X);

}  // namespace regretta
