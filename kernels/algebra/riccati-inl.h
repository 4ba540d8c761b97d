// The discrete algebraic Riccati equation in lanes, by structure-preserving doubling. Nothing here
// inverts A, which is singular in all of the paper's examples.
#pragma once

#include "kernels/algebra/cholesky-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

struct RiccatiSolution {
  Matrix X;
  Mask solved;  // elsewhere the doubling broke down or did not settle, and X means nothing
};

// The stabilizing solution of X = H + A'X(I + GX)⁻¹A. Doubling k covers 2^k steps of recursion
// (40). If X is a correction to a known solution, `base` is that solution, and sets the accuracy.
RiccatiSolution Doubling(Matrix A, Matrix G, Matrix H, const Matrix& base);

// The gain that is greedy for a guess P at the Riccati solution. What P lacks solves a Riccati
// equation of its own: X = residual + F'X(I + GX)⁻¹F. That one starts from a stable loop, and is
// well conditioned even when control is cheap.
struct GreedyGain {
  GreedyGain(const Matrix& A, const View<Lanes>& B, const AnyMatrix auto& Q,
             const AnyMatrix auto& R, const Matrix& P)
      : BtP(B.T() * P),
        S(R + SymmetricProduct(BtP, B)),
        S_factor(S),
        K(S_factor.Solve(BtP * A)),
        F(A - B * K),
        residual(Q + Congruence(K.T(), R) + Congruence(F.T(), P) - P) {}

  [[nodiscard]] RiccatiSolution Correction(const View<Lanes>& B, const Matrix& P) const {
    return Doubling(F, SymmetricProduct(B, S_factor.Solve(B.T())), residual, P);
  }

  // The gain that is greedy for P + X.
  [[nodiscard]] Matrix Corrected(const View<Lanes>& B, const Matrix& X) const {
    const Matrix BtX = B.T() * X;
    return K + Cholesky(S + SymmetricProduct(BtX, B)).Solve(BtX * F);
  }

  Matrix BtP;
  Matrix S;
  Cholesky S_factor;
  Matrix K;
  Matrix F;
  Matrix residual;
};

struct Gain {
  Matrix K;
  Mask exists;
};

// The optimal gain (1) of the plant (A, B), from the solution P0 of a plant nearby.
Gain OptimalGain(const Matrix& A, const View<Lanes>& B, Constant Q, Constant R, Constant P0);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
