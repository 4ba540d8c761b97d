// The determinant trigger: has det V grown by a given factor, usually 2, since the epoch began?
//
// Within an epoch z = T s, so V = V₀ + T G T' for the Gram matrix G of the regressors s. With
// V₀ = L L' and Y = L⁻¹T, the determinant has grown by the ratio det(I + Y G Y'). The gradient of
// its logarithm in G is M = T'V⁻¹T.
#pragma once

#include "kernels/algebra/cholesky-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// ln x for x ≥ 1, from below, by a series that rounds alike on every target. It is within 2e-4 of
// its size up to x = 16, and within 1% up to 256.
HWY_INLINE Lanes LogFromBelow(const Lanes& x) {
  const Lanes root = Sqrt(Sqrt(x));
  const Lanes u = (root - 1) / (root + 1);
  return 8 * u * MulAdd(u * u, MulAdd(u * u, 1.0 / 5, 1.0 / 3), 1);
}

class DeterminantRatio {
 public:
  struct Tangent {
    Lanes ratio;
    Matrix M;
  };

  DeterminantRatio(const Matrix& V0, const Matrix& T, double limit)
      : limit_(limit),
        Y_(Cholesky(AboveRoundOff(V0)).SolveLower(T)),
        now_{1, Outer(Y_.T())},
        Ms_(T.cols, 1) {}

  // The ratio past which the trigger goes off.
  [[nodiscard]] double limit() const { return limit_; }

  // After steps with that Gram matrix, in all.
  [[nodiscard]] Tangent At(const Matrix& gram) const {
    const Cholesky factor(Congruence(Y_, gram).PlusDiagonal(1));
    // No pivot is below 1. One that was lost to round-off means that the states have blown up.
    const Lanes determinant = factor.Determinant();
    return {Select(determinant < 0.5, kUnlimited, determinant), Outer(factor.SolveLower(Y_).T())};
  }

  // Catches up with steps that Add was not told of.
  void MoveTo(const Matrix& gram) { now_ = At(gram); }

  [[nodiscard]] const Tangent& now() {
    now_.M.Mirror();
    return now_;
  }

  // The ratio after one more step, by Sherman and Morrison's formula for M.
  HWY_INLINE const Lanes& Add(const Matrix& s) {
#ifdef REGRETTA_SINGLE_LAYOUT
    Matrix& M = now_.M;
    Ms_ = M.T() * s;
    const Lanes growth = 1 + Dot(Ms_, s);
    SubtractProduct(M, 1 / growth * Ms_, Ms_.Reshaped(1, s.rows), M.From(0, 0));
#else
    const int width = s.rows;
    Lanes* HWY_RESTRICT M = now_.M.begin();  // only its upper triangle is kept up
    Lanes* HWY_RESTRICT Ms = Ms_.begin();
    Lanes growth = 1;
    for (int i = 0; i < width; ++i) {
      Lanes sum = 0;
      for (int j = 0; j < i; ++j) sum = MulAdd(M[j * width + i], s.data[j], sum);
      for (int j = i; j < width; ++j) sum = MulAdd(M[i * width + j], s.data[j], sum);
      Ms[i] = sum;
      growth = MulAdd(sum, s.data[i], growth);
    }
    const Lanes reciprocal = 1 / growth;
    for (int i = 0; i < width; ++i, M += width) {
      const Lanes scaled = Ms[i] * reciprocal;
      for (int j = i; j < width; ++j) M[j] = NegMulAdd(scaled, Ms[j], M[j]);
    }
#endif
    now_.ratio = now_.ratio * Select(growth < 1, 1, growth);  // round-off aside, V only grows
    return now_.ratio;
  }

 private:
  // A tiny ridge is lost in the round-off of the sums. Cholesky would then drop the directions that
  // no data have reached, which are the very ones in which the determinant grows fastest.
  static Matrix AboveRoundOff(Matrix V) {
    for (int i = 0; i < V.rows; ++i) V(i, i) = (1 + 1e-13) * V(i, i);
    return V;
  }

  double limit_;
  Matrix Y_;
  Tangent now_;
  Matrix Ms_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
