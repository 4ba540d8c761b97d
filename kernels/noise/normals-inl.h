#pragma once

#include "kernels/noise/seed.h"

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The first draws of a Gaussian stream, row by row.
Matrix StandardNormals(const StreamName& name, int rows, int cols);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
