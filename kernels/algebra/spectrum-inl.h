// Eigenvalues and eigenvectors of a symmetric matrix in lanes, by Jacobi rotations. They need no
// branch that differs between lanes, and stay accurate when the states have unlike units.
#pragma once

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// A = vectors · diag(values) · vectors'.
struct Spectrum {
  Matrix values;  // one column
  Matrix vectors;
};

// Reads the lower triangle only.
Spectrum SpectrumOf(const View<Lanes>& symmetric);

// Within 1e-13 of the norm of A, at a small part of the spectrum's cost.
Lanes LargestEigenvalue(const View<Lanes>& symmetric);

// A size by which to divide A, so that squares of its entries neither overflow nor underflow.
Lanes ScaleOf(const View<Lanes>& a);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
