// Matrices that are put together from blocks.
#pragma once

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// [X Y].
template <class EntryX, class EntryY>
Matrix Beside(const View<EntryX>& X, const View<EntryY>& Y) {
  Matrix result(X.rows, X.cols + Y.cols);
  result.Place(0, 0, X);
  result.Place(0, X.cols, Y);
  return result;
}

// [X 0; 0 Y].
template <class EntryX, class EntryY>
Matrix BlockDiagonal(const View<EntryX>& X, const View<EntryY>& Y) {
  Matrix result = Matrix::Zero(X.rows + Y.rows, X.cols + Y.cols);
  result.Place(0, 0, X);
  result.Place(X.rows, X.cols, Y);
  return result;
}

// The n×n matrix with that column on its diagonal. An empty column stands for ones.
inline Matrix Diagonal(Constant column, int n) {
  Matrix result = Matrix::Identity(n);
  for (int i = 0; i < column.rows; ++i) result(i, i) = column(i, 0);
  return result;
}

// [I; C], which takes x to (x, Cx).
inline Matrix BelowIdentity(const Matrix& C) {
  Matrix result(C.cols + C.rows, C.cols);
  result.Place(0, 0, Matrix::Identity(C.cols));
  result.Place(C.cols, 0, C);
  return result;
}

// [I 0; C I], which takes (x, u) to (x, u + Cx).
inline Matrix Shear(const Matrix& C) {
  Matrix result = Matrix::Identity(C.cols + C.rows);
  result.Place(C.cols, 0, C);
  return result;
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
