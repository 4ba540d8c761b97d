#include "engine/model/decompositions.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace regretta {
namespace {

using Eigen::Index;

// X with its largest entry near 1, so that its square neither overflows nor underflows.
struct Rescaled {
  explicit Rescaled(const Matrix& original) {
    const double largest = original.size() == 0 ? 0 : original.cwiseAbs().maxCoeff();
    if (std::isnormal(largest)) scale = std::ldexp(1.0, std::ilogb(largest));
    X = original / scale;
  }

  double scale = 1;
  Matrix X;
};

// Factors that fall a little from one to the next. Of sizes that are equal but for round-off, they
// make the first the largest, so that every build chooses the same pivots and hence the same basis.
Vector TieBreakers(Index count) {
  Vector factors(count);
  for (Index i = 0; i < count; ++i) factors[i] = 1 - 1e-9 * static_cast<double>(i);
  return factors;
}

std::vector<Index> RowsLargestFirst(const Matrix& X) {
  Vector sizes = TieBreakers(X.rows());
  for (Index i = 0; i < X.rows(); ++i) sizes[i] *= X.row(i).cwiseAbs().maxCoeff();
  std::vector<Index> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](Index i, Index k) { return sizes[i] > sizes[k]; });
  return order;
}

// With sorted rows and pivoted columns, Householder QR is accurate in each row, however small that
// row is.
class GradedQr {
 public:
  explicit GradedQr(const Matrix& X) : rows_(RowsLargestFirst(X)) {
    Matrix sorted(X.rows(), X.cols());
    for (Index i = 0; i < X.rows(); ++i) sorted.row(i) = X.row(rows_[i]);
    qr_.compute(sorted);
  }

  // Columns of the full, square Q.
  [[nodiscard]] Matrix Columns(Index first, Index count) const {
    Matrix sorted = Matrix::Zero(qr_.rows(), count);
    sorted.middleRows(first, count).setIdentity();
    sorted.applyOnTheLeft(qr_.householderQ());
    Matrix Q(sorted.rows(), count);
    for (Index i = 0; i < Q.rows(); ++i) Q.row(rows_[i]) = sorted.row(i);
    return Q;
  }

  // R is the upper triangle of this matrix.
  [[nodiscard]] const Matrix& packed() const { return qr_.matrixQR(); }
  // The column of X that became column k.
  [[nodiscard]] Index pivot(Index k) const { return qr_.colsPermutation().indices()[k]; }

 private:
  std::vector<Index> rows_;
  Eigen::ColPivHouseholderQR<Matrix> qr_;
};

// For when only the span of X matters, and not the sizes of its columns.
GradedQr QrOfSpan(const Matrix& X) {
  return GradedQr(Rescaled(X).X * TieBreakers(X.cols()).asDiagonal());
}

// Replaces X by D⁻¹XD, where the powers of two in D even out each row against its column.
Vector Balance(Matrix& X) {
  Vector D = Vector::Ones(X.rows());
  constexpr int kSweeps = 64;
  bool changed = true;
  for (int sweep = 0; changed && sweep < kSweeps; ++sweep) {
    changed = false;
    for (Index i = 0; i < X.rows(); ++i) {
      const double row = X.row(i).lpNorm<1>();
      const double column = X.col(i).lpNorm<1>();
      if (row == 0 || column == 0) continue;
      const int shift = (std::ilogb(row) - std::ilogb(column)) / 2;
      X.row(i) *= std::ldexp(1.0, -shift);
      X.col(i) *= std::ldexp(1.0, shift);
      D[i] = std::ldexp(D[i], shift);
      changed = changed || shift != 0;
    }
  }
  return D;
}

}  // namespace

Matrix NotANumber(Index rows, Index cols) {
  return Matrix::Constant(rows, cols, std::numeric_limits<double>::quiet_NaN());
}

Matrix Symmetrized(const Matrix& X) { return 0.5 * X + 0.5 * X.transpose(); }

Matrix Gram(const Matrix& X) { return X.transpose() * X; }

Matrix SideBySide(const Matrix& left, const Matrix& right) {
  Matrix both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

Vector Vec(const Matrix& X) { return Vector::Map(X.data(), X.size()); }

Matrix Reshaped(Matrix X, Index rows, Index cols) {
  assert(X.size() == rows * cols);
  X.resize(rows, cols);  // which keeps the entries if their number stays
  return X;
}

Index Svd::Rank(double tolerance) const { return (values.array() > tolerance).count(); }

// The eigenvectors of X'X resolve the singular values within a factor of 100 of the largest. X is
// then restricted to the other vectors, and those are resolved in turn. This stays quick at a
// thousand columns, where Eigen's JacobiSVD takes minutes. Its BDCSVD, as of 3.4.0, gives NaN or
// wrong factors for many matrices with repeated singular values, which rank tests are full of.
Svd RightSvd(const Matrix& X) {
  constexpr double kResolved = 1e-4;  // as a ratio of eigenvalues
  constexpr double kNoise = 1e-30;
  auto [scale, rest] = Rescaled(X);
  Svd svd{Vector::Zero(X.cols()), Matrix::Identity(X.cols(), X.cols())};
  const double noise = kNoise * rest.squaredNorm();
  for (Index left = X.cols(); left > 0;) {
    const SymmetricEigen eigen = DecomposeSymmetric(Gram(rest));
    const Matrix rotation = eigen.vectors.rowwise().reverse();
    svd.V.rightCols(left) = left == X.cols() ? rotation : svd.V.rightCols(left) * rotation;
    svd.values.tail(left) = scale * eigen.values.reverse().cwiseMax(0).cwiseSqrt();
    const double top = eigen.values[left - 1];
    left = top > noise ? (eigen.values.array() < kResolved * top).count() : 0;
    rest = rest * rotation.rightCols(left);
  }
  // Round-off can swap two nearly equal values across levels.
  std::sort(svd.values.begin(), svd.values.end(), std::greater<>());
  return svd;
}

Matrix Range(const Matrix& X, double tolerance) {
  const Svd svd = RightSvd(X);
  return OrthonormalBasis(X * svd.V.leftCols(svd.Rank(tolerance)));
}

double SpectralNorm(const Matrix& X) {
  if (X.size() == 0) return 0;
  const auto [scale, tall] = Rescaled(X.rows() < X.cols() ? Matrix(X.transpose()) : X);
  return scale * std::sqrt(SymmetricEigenvalues(Gram(tall)).maxCoeff());
}

SymmetricEigen DecomposeSymmetric(const Matrix& X) {
  if (X.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(X);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Vector SymmetricEigenvalues(const Matrix& X) {
  if (X.size() == 0) return {};
  return Eigen::SelfAdjointEigenSolver<Matrix>(X, Eigen::EigenvaluesOnly).eigenvalues();
}

Modes ModesOf(const Matrix& X) {
  if (X.size() == 0) return {};
  const Eigen::EigenSolver<Matrix> solver(X);
  if (solver.info() != Eigen::Success) return {};
  return {solver.eigenvalues(), solver.pseudoEigenvectors()};
}

SchurForm BalancedSchur(const Matrix& X) {
  const Matrix identity = Matrix::Identity(X.rows(), X.cols());
  if (X.size() == 0 || !X.allFinite()) return {X, identity, identity};
  Matrix balanced = X;
  const Vector D = Balance(balanced);
  const Eigen::RealSchur<Matrix> schur(balanced);
  if (schur.info() != Eigen::Success) return {X, identity, identity};
  Matrix T = schur.matrixT();
  Matrix U = schur.matrixU();
  for (Index i = 0; i + 1 < T.rows(); ++i) {
    if (T(i + 1, i) == 0) continue;
    const double angle = std::atan2(T(i, i) - T(i + 1, i + 1), T(i, i + 1) + T(i + 1, i)) / 2;
    const Eigen::JacobiRotation<double> rotation(std::cos(angle), std::sin(angle));
    T.applyOnTheLeft(i, i + 1, rotation.transpose());
    T.applyOnTheRight(i, i + 1, rotation);
    U.applyOnTheRight(i, i + 1, rotation);
  }
  return {std::move(T), D.asDiagonal() * U, U.transpose() * D.cwiseInverse().asDiagonal()};
}

std::complex<double> DominantEigenvalue(const Matrix& X) {
  if (X.size() == 0) return 0;
  if (!X.allFinite()) return std::numeric_limits<double>::infinity();
  Matrix balanced = X;
  Balance(balanced);
  const Eigen::EigenSolver<Matrix> solver(balanced, /*computeEigenvectors=*/false);
  if (solver.info() != Eigen::Success) return SpectralNorm(balanced);  // an upper bound
  const std::span<const std::complex<double>> values(solver.eigenvalues().data(), X.rows());
  return std::ranges::max(values, {}, [](std::complex<double> value) { return std::abs(value); });
}

double SpectralRadius(const Matrix& X) { return std::abs(DominantEigenvalue(X)); }

std::optional<Matrix> Cholesky(const Matrix& X) {
  if (X.size() == 0) return X;
  const Eigen::LLT<Matrix> llt(X);
  Matrix L = llt.matrixL();
  if (llt.info() != Eigen::Success || !L.allFinite()) return std::nullopt;
  return L;
}

Matrix ForgivingCholesky(const Matrix& X) {
  if (std::optional<Matrix> L = Cholesky(X)) return *std::move(L);
  for (const double raise : {1e-15, 1e-14, 1e-12, 1e-10}) {
    Matrix raised = X;
    raised.diagonal() *= 1 + raise;
    if (std::optional<Matrix> L = Cholesky(raised)) return *std::move(L);
  }
  return NotANumber(X.rows(), X.cols());
}

Matrix Whitening(const Matrix& X) { return InvertLower(ForgivingCholesky(X)); }

Matrix SemidefiniteRoot(const Matrix& X) {
  if (std::optional<Matrix> L = Cholesky(X)) return *std::move(L);
  const Vector scales = UnitDiagonalScales(X);
  const auto [values, vectors] = DecomposeSymmetric(scales.asDiagonal() * X * scales.asDiagonal());
  const Vector sizes = X.diagonal().cwiseAbs().cwiseSqrt();
  return sizes.asDiagonal() * vectors * values.cwiseMax(0).cwiseSqrt().asDiagonal();
}

Vector UnitDiagonalScales(const Matrix& X) {
  return X.diagonal().unaryExpr([](double x) { return x == 0 ? 0 : 1 / std::sqrt(std::abs(x)); });
}

bool ScaledEigenvaluesExceed(const Matrix& X, double bound) {
  const Vector scales = UnitDiagonalScales(X);
  Matrix scaled = scales.asDiagonal() * Symmetrized(X) * scales.asDiagonal();
  scaled.diagonal().array() -= bound;
  return Cholesky(scaled).has_value();
}

Matrix InvertLower(const Matrix& L) { return SolveLower(L, Matrix::Identity(L.rows(), L.cols())); }

Matrix SolveLower(const Matrix& L, const Matrix& Y) {
  if (Y.size() == 0) return Y;
  return L.triangularView<Eigen::Lower>().solve(Y);
}

Matrix SolvePositiveDefinite(const Matrix& X, const Matrix& Y) {
  const Matrix T = Whitening(X);
  return T.transpose() * (T * Y);
}

Matrix InvertPositiveDefinite(const Matrix& X) { return Gram(Whitening(X)); }

Matrix Solve(const Matrix& X, const Matrix& Y) {
  const auto [Q, T] = Orthonormalize(X);
  return T * (Q.transpose() * Y);
}

Orthonormalized Orthonormalize(const Matrix& X) {
  const Index n = X.cols();
  if (n == 0) return {X, Matrix()};
  const auto [scale, rescaled] = Rescaled(X);
  const GradedQr qr(rescaled);
  const Matrix inverse = InvertLower(qr.packed().topRows(n).transpose());
  Matrix T(n, n);
  for (Index k = 0; k < n; ++k) T.row(qr.pivot(k)) = inverse.col(k).transpose() / scale;
  return {qr.Columns(0, n), std::move(T)};
}

Matrix OrthonormalBasis(const Matrix& X) {
  if (X.size() == 0) return Matrix::Zero(X.rows(), 0);
  return QrOfSpan(X).Columns(0, std::min(X.rows(), X.cols()));
}

Matrix OrthonormalComplement(const Matrix& X) {
  if (X.cols() == 0) return Matrix::Identity(X.rows(), X.rows());
  if (X.cols() == X.rows()) return Matrix::Zero(X.rows(), 0);
  return QrOfSpan(X).Columns(X.cols(), X.rows() - X.cols());
}

}  // namespace regretta
