// Dense decompositions behind plain functions, so that Eigen's templates are compiled once.
// All of them accept matrices with no rows or no columns.
#pragma once

#include <algorithm>
#include <complex>
#include <optional>
#include <vector>

#include "engine/model/family.h"
#include "engine/model/product.h"

namespace regretta {

[[nodiscard]] Matrix NotANumber(Eigen::Index rows, Eigen::Index cols);

// (X + X')/2.
[[nodiscard]] Matrix Symmetrized(const Matrix& X);

// X'X, which is exactly symmetric.
[[nodiscard]] Matrix Gram(const Matrix& X);

// [left right].
[[nodiscard]] Matrix SideBySide(const Matrix& left, const Matrix& right);

// vec(X), which stacks the columns, and the matrix of that shape with the entries of vec(X).
[[nodiscard]] Vector Vec(const Matrix& X);
[[nodiscard]] Matrix Reshaped(Matrix X, Eigen::Index rows, Eigen::Index cols);

// The matrix with the column vec(matrix_of(item)) for each item.
template <class Item, class Function>
[[nodiscard]] Matrix VecColumns(const std::vector<Item>& items, Function matrix_of) {
  Matrix columns;
  for (Eigen::Index i = 0; i < std::ssize(items); ++i) {
    const Matrix X = matrix_of(items[i]);
    if (i == 0) columns.resize(X.size(), std::ssize(items));
    std::copy_n(X.data(), X.size(), columns.col(i).data());
  }
  return columns;
}

// X = U diag(values) V' with a square V, largest value first. A wide X gets a zero for each further
// column. The error of the values is about 1e-14 of the largest.
struct Svd {
  Vector values;
  Matrix V;

  [[nodiscard]] Eigen::Index Rank(double tolerance) const;  // how many values exceed it
};
[[nodiscard]] Svd RightSvd(const Matrix& X);

// The columns of that U whose values exceed the tolerance.
[[nodiscard]] Matrix Range(const Matrix& X, double tolerance);

// The largest singular value.
[[nodiscard]] double SpectralNorm(const Matrix& X);

// X = vectors · diag(values) · vectors', smallest value first. Only the lower triangle is read.
struct SymmetricEigen {
  Vector values;
  Matrix vectors;
};
[[nodiscard]] SymmetricEigen DecomposeSymmetric(const Matrix& X);
[[nodiscard]] Vector SymmetricEigenvalues(const Matrix& X);

// The eigenvalues of a square X, and an eigenvector for each. The two columns of a conjugate pair
// hold its real and imaginary parts. Empty if the iteration fails.
struct Modes {
  Eigen::VectorXcd values;
  Matrix vectors;
};
[[nodiscard]] Modes ModesOf(const Matrix& X);

// X = from · T · to with to = from⁻¹, where T is triangular except for 2×2 blocks with equal
// diagonal entries. `from` is orthogonal up to row scaling. If the iteration fails, T is X.
struct SchurForm {
  Matrix T;
  Matrix from;
  Matrix to;
};
[[nodiscard]] SchurForm BalancedSchur(const Matrix& X);

// The eigenvalue of largest modulus, and that modulus. Both are infinite if X is not finite.
[[nodiscard]] std::complex<double> DominantEigenvalue(const Matrix& X);
[[nodiscard]] double SpectralRadius(const Matrix& X);

// The lower triangular L with X = L L'. Empty unless X is positive definite in floating point.
[[nodiscard]] std::optional<Matrix> Cholesky(const Matrix& X);

// The same for a matrix that round-off may have made singular: its diagonal is raised by the
// smallest relative amount that works. Every entry is NaN if none does.
[[nodiscard]] Matrix ForgivingCholesky(const Matrix& X);

// The inverse T of that factor, so that T X T' = I.
[[nodiscard]] Matrix Whitening(const Matrix& X);

// A square L with X = L L' for a semidefinite X: its Cholesky factor if it has one.
[[nodiscard]] Matrix SemidefiniteRoot(const Matrix& X);

// 1/√|X_ii|, which scales X to a unit diagonal, and 0 where the diagonal is.
[[nodiscard]] Vector UnitDiagonalScales(const Matrix& X);

// Whether the eigenvalues of X, scaled to a unit diagonal, all exceed `bound`.
[[nodiscard]] bool ScaledEigenvaluesExceed(const Matrix& X, double bound);

// L⁻¹ Y and L⁻¹ for a lower triangular L.
[[nodiscard]] Matrix SolveLower(const Matrix& L, const Matrix& Y);
[[nodiscard]] Matrix InvertLower(const Matrix& L);

// X⁻¹ Y and X⁻¹ for a positive definite X. Every entry is NaN if ForgivingCholesky fails.
[[nodiscard]] Matrix SolvePositiveDefinite(const Matrix& X, const Matrix& Y);
[[nodiscard]] Matrix InvertPositiveDefinite(const Matrix& X);

// X⁻¹ Y for any square X. Not finite if X is singular.
[[nodiscard]] Matrix Solve(const Matrix& X, const Matrix& Y);

// Q = X T has orthonormal columns, so that X⁺ = T Q'. X's columns must be independent; its rows and
// columns may differ in scale by any factor.
struct Orthonormalized {
  Matrix Q;
  Matrix T;
};
[[nodiscard]] Orthonormalized Orthonormalize(const Matrix& X);

// That Q alone, and an orthonormal basis of the complement of its span. For a wide X, the first is
// the square Q of its pivoted QR decomposition. Round-off in X does not reorder the pivots.
[[nodiscard]] Matrix OrthonormalBasis(const Matrix& X);
[[nodiscard]] Matrix OrthonormalComplement(const Matrix& X);

}  // namespace regretta
