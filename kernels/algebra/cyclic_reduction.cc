#include "kernels/algebra/cyclic_reduction-inl.h"

#include "kernels/algebra/square-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace cyclic {

struct Limit {
  Matrix M;  // on and above the diagonal
  Mask settled;
};

template <class X>
Limit Reduce(X M, X E, X coupling) {
  constexpr int kMaxRounds = 9;  // a slower loop would magnify the round-off
  Mask settled = NoLane();
  for (int round = 1;; ++round) {
    const auto factor = CholeskyOf(M + E);
    const auto trace_of_M = [&]() REGRETTA_INLINE_LAMBDA {  // in units of the pivots
      Lanes trace = 0;
      for (int i = 0; i < M.rows; ++i) {
        trace = MulAdd(factor.ReciprocalRoot(i) * factor.ReciprocalRoot(i), M(i, i), trace);
      }
      return trace;
    };
    const Lanes before = trace_of_M();
    const X U = factor.SolveLower(coupling);
    SubtractGram(U, M);
    // The next change would be the square of this one. NaN counts as settled, and is refused later.
    settled = settled | !(1e-8 < before - trace_of_M());
    if (All(settled) || round == kMaxRounds) return {Matrix(std::move(M)), settled};
    const X V = factor.SolveLower(coupling.T());
    SubtractGram(V, E);
    coupling = V.T() * U;
    if (Any(settled)) coupling = Indicator(!settled) * coupling;  // those lanes stay as they are
  }
}

}  // namespace cyclic

Gain GainByCyclicReduction(const Matrix& A, const Matrix& B, Constant Q, Constant Q_inverse,
                           Constant R_inverse, double largest_condition, Matrix* P) {
  const int n = A.rows;
  const Matrix BR_inverse = B * R_inverse;
  Matrix start = Q_inverse + SymmetricProduct(BR_inverse, B.T());
  Matrix coupling = A * Q_inverse;
  Matrix E = SymmetricProduct(coupling, A.T());
  Matrix scales(1, n);
  for (int j = 0; j < n; ++j) scales(0, j) = start(j, j) + E(j, j);

  const auto [M, settled] = WithSquare(n, [&]<class X>(std::type_identity<X>) HWY_ATTR {
    return cyclic::Reduce(X(std::move(start)), X(std::move(E)), X(std::move(coupling)));
  });
  const Cholesky factor(M);
  const Matrix U = factor.SolveLower(A);
  if (P != nullptr) *P = Q + Outer(U.T());
  Matrix diagonal_of_P = SquaredColumnNorms(U);
  for (int j = 0; j < n; ++j) diagonal_of_P(0, j) = diagonal_of_P(0, j) + Q(j, j);
  const Mask accurate = Dot(scales, diagonal_of_P) <= largest_condition * n;
  return {factor.SolveLower(BR_inverse).T() * U, settled & accurate & !factor.doubtful()};
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
