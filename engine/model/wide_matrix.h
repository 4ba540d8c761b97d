// Matrices in double-double arithmetic, which carries about 32 digits on every platform. They serve
// the few residuals whose terms cancel. Entries must stay below 1e300.
#pragma once

#include "engine/model/family.h"

namespace regretta {

// The unevaluated sum high + low, where `high` is that sum rounded to doubles.
struct WideMatrix {
  Matrix high;
  Matrix low;
};

[[nodiscard]] WideMatrix Widened(const Matrix& X);
[[nodiscard]] WideMatrix Transposed(const WideMatrix& X);
[[nodiscard]] WideMatrix operator+(WideMatrix X, const WideMatrix& Y);
[[nodiscard]] WideMatrix operator-(WideMatrix X, const WideMatrix& Y);
[[nodiscard]] WideMatrix operator*(const WideMatrix& X, const WideMatrix& Y);

// X⁻¹ Y by elimination without pivoting, for a definite or a triangular X.
[[nodiscard]] WideMatrix SolveWide(WideMatrix X, WideMatrix Y);

}  // namespace regretta
