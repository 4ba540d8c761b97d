// The discrete algebraic Riccati equation in lanes, by structure-preserving doubling. Nothing here
// inverts A, which is singular in all of the paper's examples.
#if defined(REGRETTA_ALGEBRA_RICCATI_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_RICCATI_INL_H
#undef REGRETTA_ALGEBRA_RICCATI_INL_H
#else
#define REGRETTA_ALGEBRA_RICCATI_INL_H
#endif

#include "kernels/algebra/cholesky-inl.h"
#include "kernels/algebra/inverse-inl.h"
#include "kernels/algebra/square-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

struct RiccatiSolution {
  Matrix X;
  Mask solved;  // elsewhere the doubling broke down or did not settle, and X means nothing
};

namespace riccati {

// With P = base + X, what remains to be added to X is at most A'PA for the doubled A. Each diagonal
// entry is held to its own size: a test of the whole norm misses a slow mode with a small weight.
template <class M>
HWY_INLINE Mask Settled(const M& A, const M& X, const Matrix& base, const Lanes& norm) {
  Mask settled = norm <= 0.25;
  for (int j = 0; j < A.rows && Any(settled); ++j) {
    Lanes remainder = 0;
    for (int i = 0; i < A.rows; ++i) {
      remainder = MulAdd(A(i, j) * A(i, j), Abs(base(i, i) + X(i, i)), remainder);
    }
    settled = settled & (remainder <= 1e-16 * Abs(base(j, j) + X(j, j)));
  }
  return settled | (norm <= 1e-100);
}

template <class M>
RiccatiSolution Doubling(M A, M G, M H, const Matrix& base) {
  constexpr int kMaxDoublings = 64;
  M X = H;
  Mask solved = NoLane();
  Mask frozen = NoLane();
  for (int k = 0; k < kMaxDoublings; ++k) {
    const M inverse = Inverse((G * H).PlusDiagonal(1));
    const M left = A * inverse;
    H = H + Congruence(A.T(), SymmetricProduct(H, inverse));
    M doubled = left * A;

    const Lanes norm = SquaredNorm(doubled);
    const Mask settled = Settled(doubled, H, base, norm) & !frozen;
    if (Any(settled)) X = Select(settled, H, X);
    solved = solved | settled;
    frozen = frozen | settled | !(norm <= 1e300);
    if (All(frozen)) break;

    G = G + SymmetricProduct(left * G, A.T());
    A = std::move(doubled);
  }
  const Mask finite = Dot(X, 0 * X) <= 0;
  return {Matrix(std::move(X)), solved & finite};
}

}  // namespace riccati

// The stabilizing solution of X = H + A'X(I + GX)⁻¹A. Pass k covers 2^k steps of recursion (40). If
// X is a correction to a known solution, `base` is that solution, and sets the accuracy.
inline RiccatiSolution Doubling(const Matrix& A, const Matrix& G, const Matrix& H,
                                const Matrix& base) {
  return WithSquare(A.rows, [&]<class M>(std::type_identity<M>)
                                HWY_ATTR { return riccati::Doubling(M(A), M(G), M(H), base); });
}

struct Gain {
  Matrix K;
  Mask exists;
};

// The optimal gain (1) of the plant (A, B), from the solution P0 of a plant nearby. P − P0 solves a
// Riccati equation of its own, about the gain that is greedy for P0. That one starts from a stable
// loop, and is well conditioned even when control is cheap.
inline Gain OptimalGain(const Matrix& A, const View<Lanes>& B, Constant Q, Constant R,
                        Constant P0) {
  const Matrix P(P0);
  const Matrix BtP = B.T() * P;
  const Matrix S = R + SymmetricProduct(BtP, B);
  const Cholesky S_factor(S);
  const Matrix greedy = S_factor.Solve(BtP * A);
  const Matrix F = A - B * greedy;
  const Matrix residual = Q + Congruence(greedy.T(), R) + Congruence(F.T(), P) - P;

  const auto [X, solved] =
      Doubling(F, SymmetricProduct(B, S_factor.Solve(Matrix(B.T()))), residual, P);
  const Matrix BtX = B.T() * X;
  return {greedy + Cholesky(S + SymmetricProduct(BtX, B)).Solve(BtX * F), solved};
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
