// Tests of what LQR theory asks of a model. None depends on the units of the states or the inputs.
#pragma once

#include <complex>
#include <optional>

#include "engine/model/family.h"

namespace regretta {

// These scale the symmetric part of X to a unit diagonal and then forgive round-off of 1e-12. Both
// are false for a matrix that is not square or not finite.
[[nodiscard]] bool IsPositiveSemidefinite(const Matrix& X);
[[nodiscard]] bool IsPositiveDefinite(const Matrix& X);

// What a product such as C'C may be off by in single precision, when scaled to a unit diagonal.
inline constexpr double kSingleRoundOff = 1e-5;

// Raises the negative eigenvalues of a symmetric X to zero, if they are only such round-off.
// Returns whether X is then positive semidefinite.
bool MakeSemidefinite(Matrix& X);

// Whether the input reaches every mode of A on or outside the unit circle.
[[nodiscard]] bool IsStabilizable(const Plant& plant);

// Whether the cost x'Qx sees every mode of A on or outside the unit circle, for a semidefinite Q.
[[nodiscard]] bool IsDetectable(const Matrix& A, const Matrix& Q);

// The mode of largest modulus that fails each of those two tests, for finite matrices.
struct Mode {
  std::complex<double> eigenvalue;
  Vector shape;  // the modulus of each state's entry in its eigenvector
};
[[nodiscard]] std::optional<Mode> UnstabilizableMode(const Plant& plant);
[[nodiscard]] std::optional<Mode> UndetectableMode(const Matrix& A, const Matrix& Q);

// Whether the cost sees every mode, as the paper's Assumption 2 asks.
[[nodiscard]] bool IsObservable(const Matrix& A, const Matrix& Q);

}  // namespace regretta
