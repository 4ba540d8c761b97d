// The plan's check of each plant that it hands to the kernel.
#pragma once

#include "engine/plan/truth.h"

namespace regretta {

// The relative error in the loss of holding `gain` for 32 or 1,024 steps from the state x, when
// that is summed as the kernel sums it: by repeated squaring in the simulated plant's coordinates.
// The right value comes from stepping the user's own matrices in double-double arithmetic.
[[nodiscard]] double HeldLossError(const TruePlant& truth, const Matrix& gain, const Vector& x);

}  // namespace regretta
