#include "engine/model/product.h"

#include <cassert>

#include "kernels/algebra/multiply.h"

namespace regretta {

Matrix CopyOf(const kernels::Constant& X) {
  Matrix copy(X.rows, X.cols);
  for (int k = 0; k < X.cols; ++k) {
    for (int i = 0; i < X.rows; ++i) copy(i, k) = X(i, k);
  }
  return copy;
}

Matrix Product(const kernels::Constant& X, const kernels::Constant& Y) {
  assert(X.cols == Y.rows);
  constexpr Eigen::Index kLeastWorkForKernel = 64;  // multiply-adds
  Matrix product(X.rows, Y.cols);
  if (product.size() * X.cols < kLeastWorkForKernel) {
    for (int k = 0; k < Y.cols; ++k) {
      for (int i = 0; i < X.rows; ++i) {
        double sum = 0;
        for (int j = 0; j < X.cols; ++j) sum += X(i, j) * Y(j, k);
        product(i, k) = sum;
      }
    }
  } else if (X.row_stride == 1) {
    // The kernel writes by rows, so it forms Y'X' unless the result is one column.
    kernels::Multiply(Y.T(), X.T(), product.data());
  } else if (Y.cols == 1) {
    kernels::Multiply(X, Y, product.data());
  } else {
    kernels::Multiply(Y.T(), ViewOf(CopyOf(X)).T(), product.data());
  }
  return product;
}

Matrix ScaledRows(const Vector& scales, Matrix X) {
  for (Eigen::Index k = 0; k < X.cols(); ++k) X.col(k).array() *= scales.array();
  return X;
}

Matrix ScaledColumns(Matrix X, const Vector& scales) {
  assert(X.cols() == scales.size());
  for (Eigen::Index k = 0; k < X.cols(); ++k) X.col(k) *= scales[k];
  return X;
}

}  // namespace regretta
