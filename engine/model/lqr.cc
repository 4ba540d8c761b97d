#include "engine/model/lqr.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/wide_matrix.h"
#include "kernels/algebra/doubling.h"

namespace regretta {
namespace {

std::vector<std::optional<Matrix>> SolveByDoubling(const std::vector<Plant>& plants,
                                                   const Matrix& Q, const Matrix& R) {
  const Matrix root = ForgivingCholesky(R);
  std::vector<Matrix> row_major(plants.size());
  std::vector<Matrix> Gs(plants.size());
  std::vector<Matrix> Ps(plants.size(), Matrix(Q.rows(), Q.cols()));
  std::vector<kernels::RiccatiProblem> problems(plants.size());
  for (std::size_t i = 0; i < plants.size(); ++i) {
    row_major[i] = plants[i].A.transpose();
    Gs[i] = Gram(SolveLower(root, plants[i].B.transpose()));
    problems[i] = {.A = row_major[i].data(), .G = Gs[i].data(), .Q = Q.data(), .P = Ps[i].data()};
  }
  kernels::SolveRiccati(static_cast<int>(Q.rows()), problems);
  std::vector<std::optional<Matrix>> solutions(plants.size());
  for (std::size_t i = 0; i < plants.size(); ++i) {
    if (problems[i].solved) solutions[i] = Symmetrized(Ps[i]);
  }
  return solutions;
}

// The Riccati equation in double-double arithmetic.
class WideRiccati {
 public:
  struct Feedback {
    WideMatrix S;
    WideMatrix K;
    WideMatrix F;
  };

  WideRiccati(const Plant& plant, const Matrix& Q, const Matrix& R)
      : A_(Widened(plant.A)), B_(Widened(plant.B)), Q_(Widened(Q)), R_(Widened(R)) {}

  [[nodiscard]] Feedback FeedbackOf(const WideMatrix& P) const {
    const WideMatrix BtP = Transposed(P * B_);
    WideMatrix S = R_ + BtP * B_;
    WideMatrix K = SolveWide(S, BtP * A_);
    WideMatrix F = A_ - B_ * K;
    return {std::move(S), std::move(K), std::move(F)};
  }

  // Q + K'RK + F'PF − P, in which an error in K is of second order.
  [[nodiscard]] WideMatrix Residual(const WideMatrix& P, const Feedback& feedback) const {
    const auto& [S, K, F] = feedback;
    return Q_ + Transposed(K) * (R_ * K) + Transposed(F) * (P * F) - P;
  }

 private:
  WideMatrix A_;
  WideMatrix B_;
  WideMatrix Q_;
  WideMatrix R_;
};

// The largest |step_ik| / √(scale_i · scale_k), which is free of units.
double RelativeStep(const Matrix& step, const Vector& scale) {
  const Vector root = scale.cwiseMax(std::numeric_limits<double>::min()).cwiseSqrt().cwiseInverse();
  return (root.asDiagonal() * step * root.asDiagonal()).cwiseAbs().maxCoeff();
}

// Newton's method converges from any P whose gain stabilizes the plant. Far from the solution it
// only halves the error, hence the high cap.
std::optional<Lqr> RefineByNewton(const WideRiccati& riccati, const Matrix& start) {
  constexpr int kMaxSteps = 200;
  constexpr double kSettled = 1e-15;
  constexpr double kVanishing = 1e-40;  // a diagonal entry this far below its start tends to 0
  WideMatrix P = Widened(start);
  WideRiccati::Feedback feedback = riccati.FeedbackOf(P);
  for (int k = 0; k < kMaxSteps; ++k) {
    const std::optional<Matrix> solution =
        SolveLyapunov(feedback.F.high.transpose(), Symmetrized(riccati.Residual(P, feedback).high));
    if (!solution) return std::nullopt;
    const Matrix step = Symmetrized(*solution);
    P = std::move(P) + Widened(step);
    feedback = riccati.FeedbackOf(P);
    if (!feedback.F.high.allFinite()) return std::nullopt;
    if (RelativeStep(step, P.high.diagonal().cwiseMax(kVanishing * start.diagonal())) <= kSettled) {
      return Lqr{P.high, Symmetrized(feedback.S.high), feedback.K.high, feedback.F.high};
    }
  }
  return std::nullopt;
}

// Doubling breaks down when control is very cheap or very dear. The solution for any larger Q and R
// then starts Newton's method, since its gain is stabilizing for the true R too.
template <typename Attempt>
std::optional<Lqr> TryInflatedCosts(const Plant& plant, const Matrix& Q, const Matrix& R,
                                    const Attempt& attempt) {
  const double gain = plant.B.isZero(0) ? 1 : plant.B.squaredNorm();
  const double level = std::max(Q.trace(), R.trace() / gain);
  std::optional<Lqr> lqr = attempt(Q + level * Matrix::Identity(Q.rows(), Q.cols()),
                                   R + level * gain * Matrix::Identity(R.rows(), R.cols()));
  // Multiples of I suit only states of like scales. Multiples of Q and R suit any units.
  for (const double factor : {1e4, 1e8, 1e12, 1e16, 1e24, 1e32}) {
    if (!lqr) lqr = attempt(Q, factor * R);
    if (!lqr) lqr = attempt(factor * Q, R);
  }
  return lqr;
}

}  // namespace

std::variant<Lqr, LqrFailure> SolveLqr(const Plant& plant, const Matrix& Q, const Matrix& R) {
  if (!plant.A.allFinite() || !plant.B.allFinite()) return LqrFailure::kNoConvergence;
  if (!IsStabilizable(plant)) return LqrFailure::kNotStabilizable;
  if (!IsDetectable(plant.A, Q)) return LqrFailure::kNotDetectable;

  const Matrix state_cost = Symmetrized(Q);
  const Matrix input_cost = Symmetrized(R);
  const WideRiccati riccati(plant, state_cost, input_cost);
  const auto attempt = [&](const Matrix& start_Q, const Matrix& start_R) -> std::optional<Lqr> {
    const std::optional<Matrix> start = SolveByDoubling({plant}, start_Q, start_R).front();
    return start ? RefineByNewton(riccati, *start) : std::nullopt;
  };
  std::optional<Lqr> lqr = attempt(state_cost, input_cost);
  if (!lqr) lqr = TryInflatedCosts(plant, state_cost, input_cost, attempt);
  if (!lqr) return LqrFailure::kNoConvergence;
  return *std::move(lqr);
}

std::vector<std::optional<Matrix>> OptimalGains(const std::vector<Plant>& plants, const Matrix& Q,
                                                const Matrix& R) {
  const std::vector<std::optional<Matrix>> Ps = SolveByDoubling(plants, Symmetrized(Q), R);
  std::vector<std::optional<Matrix>> gains(plants.size());
  for (std::size_t i = 0; i < plants.size(); ++i) {
    if (const std::optional<Matrix>& P = Ps[i]) {
      const Matrix BtP = plants[i].B.transpose() * *P;
      Matrix K = SolvePositiveDefinite(R + BtP * plants[i].B, BtP * plants[i].A);
      if (K.allFinite()) gains[i] = std::move(K);
    }
    if (gains[i]) continue;
    const std::variant<Lqr, LqrFailure> result = SolveLqr(plants[i], Q, R);
    if (const auto* lqr = std::get_if<Lqr>(&result)) gains[i] = lqr->K;
  }
  return gains;
}

std::string_view Describe(LqrFailure failure) {
  switch (failure) {
    case LqrFailure::kNotStabilizable:
      return "(A, B) is not stabilizable, as the input cannot reach a mode on or outside the unit "
             "circle";
    case LqrFailure::kNotDetectable:
      return "(Q, A) is not detectable, as the cost does not see a mode on or outside the unit "
             "circle";
    case LqrFailure::kNoConvergence:
      break;
  }
  return "the Riccati equation is too ill-conditioned, or its solution too large, for double "
         "precision";
}

}  // namespace regretta
