#include "engine/model/wide_matrix.h"

namespace regretta {

WideMatrix Widened(const Matrix& X) { return X.cast<dd_real>(); }

Matrix Rounded(const WideMatrix& X) {
  return X.unaryExpr([](const dd_real& x) { return to_double(x); });
}

WideMatrix Times(const WideMatrix& X, const WideMatrix& Y) {
  WideMatrix product = WideMatrix::Zero(X.rows(), Y.cols());
  for (Eigen::Index k = 0; k < Y.cols(); ++k) {
    for (Eigen::Index j = 0; j < Y.rows(); ++j) {
      if (!Y(j, k).is_zero()) product.col(k) += X.col(j) * Y(j, k);
    }
  }
  return product;
}

WideMatrix Times(const WideMatrix& X, const WideMatrix& Y, const WideMatrix& Z) {
  return Times(X, Times(Y, Z));
}

WideMatrix SolveWide(WideMatrix X, WideMatrix Y) {
  for (Eigen::Index j = 0; j < X.rows(); ++j) {
    for (Eigen::Index i = j + 1; i < X.rows(); ++i) {
      const dd_real factor = X(i, j) / X(j, j);
      if (factor.is_zero()) continue;
      X.row(i) -= factor * X.row(j);
      Y.row(i) -= factor * Y.row(j);
    }
  }
  for (Eigen::Index j = X.rows() - 1; j >= 0; --j) {
    Y.row(j) /= X(j, j);
    for (Eigen::Index i = 0; i < j; ++i) Y.row(i) -= X(i, j) * Y.row(j);
  }
  return Y;
}

}  // namespace regretta
