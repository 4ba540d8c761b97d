// In this namespace, X * Y is the kernel's product, and gives a plain matrix at once. Eigen's own
// would be compiled anew for every kind of operand, which doubles the time of a build, and it would
// run at the speed of the oldest processors.
//
// No installed header may include this one, as it would change the meaning of a user's code.
#pragma once

#include <concepts>

#include "engine/model/family.h"
#include "kernels/algebra/view.h"

namespace regretta {

// A matrix, a vector or an expression for one. Eigen's arrays and diagonal matrices have no norm.
template <class Expression, class Scalar>
concept MatrixOf = std::same_as<decltype(std::declval<Expression>().squaredNorm()), Scalar>;

// Of a matrix, or of a block or the transpose of one.
kernels::Constant ViewOf(const MatrixOf<double> auto& X) {
  return {X.data(), static_cast<int>(X.rows()), static_cast<int>(X.cols()), X.rowStride(),
          X.colStride()};
}

[[nodiscard]] Matrix CopyOf(const kernels::Constant& X);
[[nodiscard]] Matrix Product(const kernels::Constant& X, const kernels::Constant& Y);
[[nodiscard]] Matrix ScaledRows(const Vector& scales, Matrix X);
[[nodiscard]] Matrix ScaledColumns(Matrix X, const Vector& scales);

template <MatrixOf<double> Left, MatrixOf<double> Right>
std::conditional_t<Right::ColsAtCompileTime == 1, Vector, Matrix> operator*(const Left& X,
                                                                            const Right& Y) {
  if constexpr ((Left::Flags & Eigen::DirectAccessBit) == 0) {
    return X.eval() * Y;
  } else if constexpr ((Right::Flags & Eigen::DirectAccessBit) == 0) {
    return X * Y.eval();
  } else {
    return Product(ViewOf(X), ViewOf(Y));
  }
}

template <class Scales>
Matrix operator*(const Eigen::DiagonalWrapper<Scales>& D, const MatrixOf<double> auto& X) {
  return ScaledRows(D.diagonal(), X);
}

template <class Scales>
Matrix operator*(const MatrixOf<double> auto& X, const Eigen::DiagonalWrapper<Scales>& D) {
  return ScaledColumns(X, D.diagonal());
}

}  // namespace regretta
