// The determinant trigger: has det V doubled since the epoch began?
//
// Within an epoch z = T s, so V = V₀ + T G T' for the Gram matrix G of the regressors s. With
// R R' = T'V₀⁻¹T, the determinant has grown by the factor det(I + R'GR), which has the size of s.
#pragma once

#include "kernels/algebra/cholesky-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class DeterminantRatio {
 public:
  DeterminantRatio(const Matrix& V0, const Matrix& T)
      : M0_(Outer(Cholesky(AboveRoundOff(V0)).SolveLower(T).T())), M_(M0_), Ms_(T.cols, 1) {}

  // The ratio after steps with that Gram matrix, in all.
  [[nodiscard]] Lanes After(const Matrix& gram) { return RatioOf(Factor(gram)); }

  // Makes ready for Add, after steps with that Gram matrix.
  void Resume(const Matrix& gram) {
    const Cholesky factor = Factor(gram);
    ratio_ = RatioOf(factor);
    M_ = Outer(factor.SolveLower(R_.T()).T());
  }

  // The ratio after one more step, by Sherman and Morrison's formula for M = T'V⁻¹T.
  HWY_INLINE const Lanes& Add(const Matrix& s) {
#ifdef REGRETTA_SINGLE_LAYOUT
    Ms_ = M_.T() * s;
    const Lanes growth = 1 + Dot(Ms_, s);
    SubtractProduct(M_, 1 / growth * Ms_, Ms_.Reshaped(1, s.rows), M_.From(0, 0));
#else
    const int width = s.rows;
    Lanes* HWY_RESTRICT M = M_.begin();
    Lanes* HWY_RESTRICT Ms = Ms_.begin();
    Lanes growth = 1;
    for (int i = 0; i < width; ++i) {
      Lanes sum = 0;
      for (int j = 0; j <= i; ++j) sum = MulAdd(M[i * width + j], s.data[j], sum);
      for (int j = i + 1; j < width; ++j) sum = MulAdd(M[j * width + i], s.data[j], sum);
      Ms[i] = sum;
      growth = MulAdd(sum, s.data[i], growth);
    }
    const Lanes reciprocal = 1 / growth;
    for (int i = 0; i < width; ++i, M += width) {
      const Lanes scaled = Ms[i] * reciprocal;
      for (int j = 0; j <= i; ++j) M[j] = NegMulAdd(scaled, Ms[j], M[j]);
    }
#endif
    ratio_ = ratio_ * Select(growth < 1, 1, growth);  // round-off aside, V only grows
    return ratio_;
  }

 private:
  // A tiny ridge is lost in the round-off of the sums. Cholesky would then drop the directions that
  // no data have reached, which are the very ones in which the determinant grows fastest.
  static Matrix AboveRoundOff(Matrix V) {
    for (int i = 0; i < V.rows; ++i) V(i, i) = (1 + 1e-13) * V(i, i);
    return V;
  }

  // No pivot is below 1. One that was lost to round-off means that the states have blown up.
  static Lanes RatioOf(const Cholesky& factor) {
    const Lanes determinant = factor.Determinant();
    return Select(determinant < 0.5, kUnlimited, determinant);
  }

  Cholesky Factor(const Matrix& gram) {
    if (R_.rows == 0) R_ = Cholesky(M0_).Colour(Matrix::Identity(M0_.rows));
    return Cholesky(Congruence(R_.T(), gram).PlusDiagonal(1));
  }

  Matrix M0_;
  Matrix M_;  // in the pack layout, Add keeps only its lower triangle
  Matrix Ms_;
  Matrix R_;  // formed on first use, as short epochs have none
  Lanes ratio_ = 1;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
