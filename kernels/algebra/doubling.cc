#include "kernels/algebra/doubling-inl.h"

#include <limits>
#include <utility>

#include "kernels/algebra/moments-inl.h"
#include "kernels/algebra/riccati-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace {

// Whether |X_ij| ≤ tolerance · √(P_ii P_jj) everywhere, which is free of units.
Mask IsNegligibleBeside(const Matrix& X, const Matrix& P, double tolerance) {
  Mask negligible = !NoLane();
  for (int i = 0; i < P.rows; ++i) {
    const Lanes row_bound = tolerance * tolerance * P(i, i);
    for (int j = 0; j <= i; ++j)
      negligible = negligible & (X(i, j) * X(i, j) <= row_bound * P(j, j));
  }
  return negligible;
}

// Whether the eigenvalues of P, scaled to a unit diagonal, all exceed 1e-4.
Mask IsFarFromSingular(Matrix P) {
  for (int i = 0; i < P.rows; ++i) P(i, i) = (1 - 1e-4) * P(i, i);
  return Cholesky(P).definite();
}

// Whether P and the gain agree to ten digits. A state's gain is judged by its cost, in which a tiny
// share of P stands in for a gain that should be zero.
Mask RegulatorsAgree(const Regulator& a, const Regulator& b, const View<Lanes>& R) {
  constexpr double kTolerance = 1e-10;
  const Matrix change = a.gain.K - b.gain.K;
  const Matrix effort = Congruence(a.gain.K.T(), R) + kTolerance * a.P;
  return IsNegligibleBeside(a.P - b.P, a.P, kTolerance) &
         IsNegligibleBeside(Congruence(change.T(), R), effort, kTolerance * kTolerance);
}

struct CheckedRegulator {
  Regulator found;
  Mask accurate;
};

// Solves without a guess. A small residual shows the result to be accurate, unless P is nearly
// singular. The other lanes are solved again from their P, until it stays put.
CheckedRegulator SolveAndCheck(const Matrix& A, const Matrix& B, const StageCost& cost) {
  constexpr int kMaxRounds = 3;
  Regulator found = Lqr(A, B, cost, Matrix());
  const Matrix residual = BellmanResidual(A - B * found.gain.K, found.gain.K, cost, found.P);
  Mask accurate =
      found.gain.exists & IsFarFromSingular(found.P) & IsNegligibleBeside(residual, found.P, 1e-13);
  Mask open = found.gain.exists & !accurate;
  for (int round = 0; round < kMaxRounds && Any(open); ++round) {
    // Round-off acts like a change of Q by a few units in P's last place. Two rounds can round
    // alike by chance, so a change of that size is made on purpose, with alternating signs.
    const double nudge = round % 2 == 0 ? 2e-15 : -2e-15;
    Matrix Q(cost.Q);
    for (int i = 0; i < Q.rows; ++i) Q(i, i) = Q(i, i) + nudge * found.P(i, i);
    const Regulator next = Lqr(A, B, {Q, cost.R}, found.P);
    open = open & next.gain.exists;
    accurate = accurate | (open & RegulatorsAgree(next, found, cost.R));
    open = open & !accurate;
    found.gain.K = Select(open, next.gain.K, found.gain.K);
    found.P = Select(open, next.P, found.P);
  }
  return {std::move(found), accurate};
}

}  // namespace

void SolveEachLyapunov(int n, std::span<LyapunovProblem> problems) {
  // The caller's states may have any units, so the remainder has to be far below round-off.
  constexpr double kNegligible = 1e-60;
  for (stack::Group group{0, std::ssize(problems)}; group.size() > 0; group.first += kActiveLanes) {
    const SecondMoments moments =
        Propagate(group.Gather(n, n, stack::Field(problems, &LyapunovProblem::F)),
                  group.Gather(n, n, stack::Field(problems, &LyapunovProblem::W)),
                  Matrix::Zero(n, 1), kForever, Wanted::kLast, kNegligible);
    group.Scatter(moments.last, stack::Field(problems, &LyapunovProblem::X));
    group.Report(moments.settled, problems);
  }
}

void SolveEachLqr(const LqrProblems& problems) {
  const int n = problems.states;
  const int m = problems.inputs;
  for (stack::Group group{0, problems.count}; group.size() > 0; group.first += kActiveLanes) {
    const auto [found, accurate] =
        SolveAndCheck(group.Gather(n, n, problems.A), group.Gather(n, m, problems.B),
                      {group.Gather(n, n, problems.Q), group.Gather(m, m, problems.R)});
    constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
    group.Scatter(Select(accurate, 1, kNan) * found.gain.K, stack::Strided(problems.K, m * n));
    group.Scatter(Select(found.gain.exists, 1, kNan) * found.P, stack::Strided(problems.P, n * n));
  }
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
