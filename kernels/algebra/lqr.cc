#include "kernels/algebra/lqr-inl.h"

#include "kernels/algebra/riccati-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

LqrSolution Select(const Mask& where, const LqrSolution& yes, const LqrSolution& no) {
  return {Select(where, yes.K, no.K), Select(where, yes.P, no.P),
          (where & yes.exists) | ((!where) & no.exists)};
}

namespace lqr {

RiccatiSolution FromZero(const Matrix& A, const Matrix& B, const Matrix& Q, const Matrix& R) {
  const Matrix G = SymmetricProduct(B, Cholesky(R).Solve(B.T()));
  return Doubling(A, G, Q, Matrix::Zero(A.rows, A.rows));
}

// Doubling from zero fails if Q misses an unstable mode, or if control is very cheap or dear. The
// solution for larger weights has a stabilizing gain, and so serves as a guess.
RiccatiSolution ForLargerWeights(const Matrix& A, const Matrix& B, Matrix Q, Matrix R) {
  const Lanes reach = Select(0 < SquaredNorm(B), SquaredNorm(B), 1);
  const Lanes level = Sqrt(SquaredNorm(Q)) + Sqrt(SquaredNorm(R)) / reach;
  return FromZero(A, B, std::move(Q).PlusDiagonal(level), std::move(R).PlusDiagonal(level * reach));
}

// Whether |X_ij| ≤ tolerance · √(P_ii P_jj) everywhere, which is free of units.
Mask IsNegligible(const Matrix& X, const Matrix& P, double tolerance) {
  Mask negligible = !NoLane();
  for (int i = 0; i < P.rows; ++i) {
    const Lanes row_bound = tolerance * tolerance * P(i, i);
    for (int j = 0; j <= i; ++j)
      negligible = negligible & (X(i, j) * X(i, j) <= row_bound * P(j, j));
  }
  return negligible;
}

Matrix MadeDefinite(Matrix P) {
  for (int i = 0; i < P.rows; ++i) P(i, i) = Select(0 < P(i, i), (1 + 1e-13) * P(i, i), 1);
  return P;
}

// Solves again in the coordinates C'x, where C C' is the guess P. There the loop is nearly a
// contraction, so squaring it cancels no digits.
LqrSolution Resolved(const Matrix& A, const Matrix& B, const Matrix& Q, const Matrix& R,
                     const Matrix& P) {
  const Matrix I = Matrix::Identity(P.rows);
  const Cholesky factor(MadeDefinite(P));
  const Matrix C = factor.Colour(I);
  const Matrix back = factor.ColourInverse(I);
  const Matrix moved_B = C.T() * B;
  const GreedyGain greedy(C.T() * A * back, moved_B, Congruence(back.T(), Q), R, I);
  const auto [X, solved] = greedy.Correction(moved_B, I);
  return {greedy.Corrected(moved_B, X) * C.T(), Congruence(C, I + X), solved};
}

// The gain of a guess. Lanes in which the guess leaves a residual, or is nearly singular, are
// solved again until their P stays put.
LqrSolution Refined(const Matrix& A, const Matrix& B, const Matrix& Q, const Matrix& R,
                    RiccatiSolution guess) {
  constexpr int kMaxRounds = 4;
  GreedyGain greedy(A, B, Q, R, guess.X);
  Mask rough = guess.solved &
               (Cholesky(guess.X).doubtful() | !IsNegligible(greedy.residual, guess.X, 1e-13));
  LqrSolution solution{std::move(greedy.K), std::move(guess.X), guess.solved};
  if (!Any(rough)) return solution;

  const Matrix floor = 1e-8 * MadeDefinite(solution.P);  // for states that cost nothing
  for (int round = 0; round < kMaxRounds && Any(rough); ++round) {
    const LqrSolution next = Resolved(A, B, Q, R, solution.P);
    const Mask moved = !IsNegligible(next.P - solution.P, next.P + floor, 1e-6);
    solution = Select(rough, next, solution);
    rough = rough & next.exists & moved;
  }
  solution.exists = solution.exists & !rough;
  return solution;
}

}  // namespace lqr

LqrSolution SolveLqr(const Matrix& A, const Matrix& B, const Matrix& Q, const Matrix& R) {
  LqrSolution first = lqr::Refined(A, B, Q, R, lqr::FromZero(A, B, Q, R));
  if (All(first.exists)) return first;
  return Select(first.exists, first, lqr::Refined(A, B, Q, R, lqr::ForLargerWeights(A, B, Q, R)));
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
