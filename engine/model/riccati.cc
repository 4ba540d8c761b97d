#include "engine/model/riccati.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/model/decompositions.h"
#include "engine/model/lyapunov.h"
#include "engine/model/wide_matrix.h"
#include "kernels/algebra/doubling.h"

namespace regretta {
namespace {

struct WideEquation {
  WideMatrix A;
  WideMatrix B;
  WideMatrix Q;
  WideMatrix R;
};

// Any P, and the S, K and F that follow from it.
struct WideLqr {
  WideMatrix P;
  WideMatrix S;
  WideMatrix K;
  WideMatrix F;
};

WideLqr FeedbackOf(const WideEquation& equation, WideMatrix P) {
  const WideMatrix PB = P * equation.B;
  WideMatrix S = equation.R + PB.transpose() * equation.B;
  WideMatrix K = RightDivide(equation.A.transpose() * PB, S).transpose();
  WideMatrix F = equation.A - equation.B * K;
  return {std::move(P), std::move(S), std::move(K), std::move(F)};
}

// Q + K'RK + F'PF, in which an error in K is of second order.
WideMatrix BellmanStep(const WideEquation& equation, const WideLqr& lqr) {
  const auto& [P, S, K, F] = lqr;
  return equation.Q + K.transpose() * equation.R * K + F.transpose() * P * F;
}

// The largest |step_ik| / √(scale_i · scale_k), which is free of units.
double RelativeStep(const Matrix& step, const Vector& scale) {
  const Vector root = scale.cwiseMax(std::numeric_limits<double>::min()).cwiseSqrt().cwiseInverse();
  return (root.asDiagonal() * step * root.asDiagonal()).cwiseAbs().maxCoeff();
}

// Newton's method converges from any P whose gain stabilizes the plant. Far from the solution it
// only halves the error, hence the high cap.
std::optional<WideLqr> RefineByNewton(const WideEquation& equation, const Matrix& start) {
  constexpr int kMaxSteps = 200;
  constexpr int kMaxPolishes = 4;
  constexpr double kSettled = 1e-15;
  constexpr double kVanishing = 1e-40;  // a diagonal entry this far below its start tends to 0
  WideLqr lqr = FeedbackOf(equation, Widened(start));
  for (int k = 0, polishes = 0; k < kMaxSteps; ++k) {
    const Matrix residual = Symmetrized(Rounded(BellmanStep(equation, lqr) - lqr.P));
    const std::optional<Matrix> step = SolveLyapunov(Rounded(lqr.F).transpose(), residual);
    if (!step) return std::nullopt;
    const Matrix previous_gain = Rounded(lqr.K);
    lqr = FeedbackOf(equation, lqr.P + Widened(Symmetrized(*step)));
    if (!Rounded(lqr.F).allFinite()) return std::nullopt;
    const Vector scale = Rounded(lqr.P).diagonal().cwiseMax(kVanishing * start.diagonal());
    if (RelativeStep(*step, scale) > kSettled) continue;
    // A nearly singular S lets the gain move on after P has settled to double precision.
    if (Rounded(lqr.K).isApprox(previous_gain, 10 * kSettled) || ++polishes == kMaxPolishes)
      return lqr;
  }
  return std::nullopt;
}

// Doubling breaks down when control is very cheap or very expensive. The solution for any larger Q
// and R then starts Newton's method, since its gain is stabilizing for the true R too.
std::optional<WideLqr> SolveFromDoubling(const WideEquation& equation) {
  const Matrix B = Rounded(equation.B);
  const Plant plant{Rounded(equation.A), B};
  const Matrix Q = Symmetrized(Rounded(equation.Q));
  const Matrix R = Rounded(equation.R);
  std::optional<WideLqr> lqr;
  const auto attempt = [&](const Matrix& start_Q, const Matrix& start_R) {
    if (lqr) return;
    const std::optional<RiccatiStart> start = RiccatiByDoubling(plant, start_Q, start_R);
    if (start) lqr = RefineByNewton(equation, start->P);
  };
  attempt(Q, R);
  if (lqr) return lqr;

  const double input_scale = B.isZero(0) ? 1 : B.squaredNorm();
  const double level = std::max(Q.trace(), R.trace() / input_scale);
  attempt(Q + level * Matrix::Identity(Q.rows(), Q.cols()),
          R + level * input_scale * Matrix::Identity(R.rows(), R.cols()));
  // Multiples of I suit only states of like scales. Multiples of Q and R suit any units.
  for (const double factor : {1e4, 1e8, 1e12, 1e16, 1e24, 1e32}) {
    attempt(Q, factor * R);
    attempt(factor * Q, R);
  }
  return lqr;
}

// Solves in the coordinates L'x, where L L' is roughly P.
std::optional<WideLqr> SolveNormalized(const WideEquation& equation, const WideMatrix& L) {
  const WideMatrix Lt = L.transpose();
  const std::optional<WideLqr> moved =
      SolveFromDoubling({.A = RightDivide(Lt * equation.A, Lt),
                         .B = Lt * equation.B,
                         .Q = RightDivide(RightDivide(equation.Q, Lt).transpose(), Lt),
                         .R = equation.R});
  if (!moved) return std::nullopt;
  return FeedbackOf(equation, L * moved->P * Lt);
}

// When the input barely reaches an unstable mode that lies along no axis, P is nearly singular, and
// no start in doubles is stabilizing. The cost of a finite horizon shows better coordinates.
std::optional<WideLqr> SolveFromFiniteHorizon(const WideEquation& equation) {
  constexpr Eigen::Index kFirstHorizon = 32;
  const Eigen::Index n = equation.Q.rows();
  const Eigen::Index last_horizon = n + equation.R.rows() <= 24 ? 2048 : 128;
  WideMatrix P = equation.Q;
  Eigen::Index h = 0;
  for (Eigen::Index horizon = kFirstHorizon; horizon <= last_horizon; horizon *= 4) {
    for (; h < horizon; ++h) {
      const WideMatrix next = BellmanStep(equation, FeedbackOf(equation, P));
      if (!Rounded(next).allFinite()) return std::nullopt;
      P = (next + next.transpose()) * dd_real(0.5);
    }
    const Matrix L = ForgivingCholesky(Rounded(P));
    if (!L.allFinite()) continue;
    if (std::optional<WideLqr> lqr = SolveNormalized(equation, Widened(L))) return lqr;
  }
  return std::nullopt;
}

// 1 for each state from which some chain of A's entries leads to a state that Q weighs, or else 0.
Vector StatesWithACost(const Matrix& A, const Matrix& Q) {
  Vector seen = Q.diagonal().cwiseAbs().cwiseSign();
  const Matrix links = A.cwiseAbs();
  for (Eigen::Index k = 1; k < seen.size() && seen.minCoeff() == 0; ++k) {
    seen = (seen + links.transpose() * seen).cwiseSign();
  }
  return seen;
}

}  // namespace

std::optional<RiccatiStart> RiccatiByDoubling(const Plant& plant, const Matrix& Q,
                                              const Matrix& R) {
  // The kernel reads and writes by rows.
  const Matrix At = plant.A.transpose();
  const Matrix Bt = plant.B.transpose();
  Matrix Kt(plant.B.rows(), plant.B.cols());
  Matrix P(Q.rows(), Q.cols());
  kernels::SolveLqr({.count = 1,
                     .states = static_cast<int>(Q.rows()),
                     .inputs = static_cast<int>(R.rows()),
                     .A = {At.data()},
                     .B = {Bt.data()},
                     .Q = {Q.data()},
                     .R = {R.data()},
                     .K = Kt.data(),
                     .P = P.data(),
                     .few = true});
  if (!P.allFinite()) return std::nullopt;
  return RiccatiStart{Symmetrized(P), Kt.allFinite()};
}

bool DoublingIsAccurate(const Matrix& P) { return ScaledEigenvaluesExceed(P, 1e-3); }

std::optional<Lqr> RiccatiByNewton(const Plant& plant, const Matrix& Q, const Matrix& R) {
  // States that never reach the cost and decay by themselves have exact zeros in P and K. Cutting
  // them off keeps round-off out of those, where Newton's steps would never look small.
  const Vector seen = StatesWithACost(plant.A, Q);
  const Vector unseen = 1 - seen.array();
  const bool cut = seen.minCoeff() == 0 &&
                   SpectralRadius(unseen.asDiagonal() * plant.A * unseen.asDiagonal()) < 1;
  const Vector kept = cut ? seen : Vector::Ones(seen.size());
  const WideEquation equation{Widened(kept.asDiagonal() * plant.A),
                              Widened(kept.asDiagonal() * plant.B), Widened(Q), Widened(R)};
  std::optional<WideLqr> lqr = SolveFromDoubling(equation);
  if (!lqr) lqr = SolveFromFiniteHorizon(equation);
  if (!lqr) return std::nullopt;
  if (cut) lqr->F = Widened(plant.A) - Widened(plant.B) * lqr->K;
  return Lqr{Symmetrized(Rounded(lqr->P)), Symmetrized(Rounded(lqr->S)), Rounded(lqr->K),
             Rounded(lqr->F)};
}

}  // namespace regretta
