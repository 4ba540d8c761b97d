#include "engine/model/wide_matrix.h"

namespace regretta {
namespace {

// Column `to` of X gains `factor` times column `from` of Y.
void AddColumn(WideMatrix& X, Eigen::Index to, dd_real factor, const WideMatrix& Y,
               Eigen::Index from) {
  if (factor.is_zero()) return;
  for (Eigen::Index i = 0; i < X.rows(); ++i) X(i, to) += Y(i, from) * factor;
}

}  // namespace

WideMatrix Widened(const Matrix& X) { return X.cast<dd_real>(); }

Matrix Rounded(const WideMatrix& X) {
  return X.unaryExpr([](const dd_real& x) { return to_double(x); });
}

WideMatrix WideProduct(const WideMatrix& X, const WideMatrix& Y) {
  WideMatrix product = WideMatrix::Zero(X.rows(), Y.cols());
  for (Eigen::Index k = 0; k < Y.cols(); ++k) {
    for (Eigen::Index j = 0; j < Y.rows(); ++j) AddColumn(product, k, Y(j, k), X, j);
  }
  return product;
}

// The column operations that turn X into I turn Y into Y X⁻¹.
WideMatrix RightDivide(WideMatrix Y, WideMatrix X) {
  for (Eigen::Index j = 0; j < X.cols(); ++j) {
    for (Eigen::Index k = j + 1; k < X.cols(); ++k) {
      const dd_real factor = -X(j, k) / X(j, j);
      AddColumn(X, k, factor, X, j);
      AddColumn(Y, k, factor, Y, j);
    }
  }
  for (Eigen::Index j = X.cols() - 1; j >= 0; --j) {
    for (Eigen::Index i = 0; i < Y.rows(); ++i) Y(i, j) /= X(j, j);
    for (Eigen::Index k = 0; k < j; ++k) AddColumn(Y, k, -X(j, k), Y, j);
  }
  return Y;
}

}  // namespace regretta
