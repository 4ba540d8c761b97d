#pragma once

#include "engine/model/family.h"

namespace regretta::study {

// What a product such as C'C may be off by in single precision, when scaled to a unit diagonal.
inline constexpr double kSingleRoundOff = 1e-5;

// Raises the negative eigenvalues of a symmetric X to zero, if they are only such round-off.
// Returns whether X is then positive semidefinite.
bool MakeSemidefinite(Matrix& X);

}  // namespace regretta::study
