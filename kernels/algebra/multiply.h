#pragma once

#include "kernels/algebra/view.h"

namespace regretta::kernels {

// Writes C = AB row by row. No size is below 1, each row of B is contiguous, and C overlaps neither
// A nor B. Targets with fused multiply-adds give the same bits.
void Multiply(Constant A, Constant B, double* C);

}  // namespace regretta::kernels
