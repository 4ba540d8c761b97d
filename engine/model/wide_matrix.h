// Matrices of QD's double-doubles, which carry about 32 digits on every platform. They serve the
// few residuals whose terms cancel.
#pragma once

#include <qd/dd_real.h>

#include "engine/model/family.h"

namespace regretta {

using WideMatrix = Eigen::Matrix<dd_real, Eigen::Dynamic, Eigen::Dynamic>;

[[nodiscard]] WideMatrix Widened(const Matrix& X);
[[nodiscard]] Matrix Rounded(const WideMatrix& X);

// XY and XYZ. Eigen's own products would take longer to compile, and skip no zeros.
[[nodiscard]] WideMatrix Times(const WideMatrix& X, const WideMatrix& Y);
[[nodiscard]] WideMatrix Times(const WideMatrix& X, const WideMatrix& Y, const WideMatrix& Z);

// X⁻¹ Y by elimination without pivoting, for a definite or a triangular X.
[[nodiscard]] WideMatrix SolveWide(WideMatrix X, WideMatrix Y);

}  // namespace regretta
