#include "engine/model/lqr.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/riccati.h"
#include "engine/model/stacks.h"

namespace regretta {
namespace {

// For example "the mode with eigenvalue 1, which lies in state 1".
std::string DescribeMode(const Mode& mode) {
  constexpr std::size_t kMaxNamed = 4;
  std::vector<Eigen::Index> states;
  for (Eigen::Index i = 0; i < mode.shape.size(); ++i) {
    if (mode.shape[i] > 1e-4 * mode.shape.maxCoeff()) states.push_back(i + 1);
  }
  const bool many = states.size() > kMaxNamed;
  std::ranges::stable_sort(states, {}, [&](Eigen::Index i) { return -mode.shape[i - 1]; });
  states.resize(std::min(states.size(), kMaxNamed));
  std::ranges::sort(states);
  std::string where = states.size() < 2 ? "state " : "states ";
  for (std::size_t k = 0; k < states.size(); ++k) {
    if (k > 0) where += k + 1 < states.size() ? ", " : " and ";
    where += std::to_string(states[k]);
  }

  // Round-off splits a repeated real eigenvalue into a complex pair.
  const double imaginary = std::abs(mode.eigenvalue.imag());
  const std::string value =
      imaginary < 1e-7 * std::abs(mode.eigenvalue)
          ? fmt::format("eigenvalue {:.7g}", mode.eigenvalue.real())
          : fmt::format("eigenvalues {:.7g} ± {:.7g}i", mode.eigenvalue.real() + 0.0, imaginary);
  return fmt::format("the mode with {}, which lies {}in {} and does not decay", value,
                     many ? "mainly " : "", where);
}

// The kernel's solution, if Newton's method has little to add. The kernel has bounded the residual.
// Q ≥ P/1000 bounds the steps over which that adds up, and S must not magnify the error in K.
std::optional<Lqr> WithoutPolish(const Plant& plant, const Matrix& Q, const Matrix& R) {
  const std::optional<RiccatiStart> start = RiccatiByDoubling(plant, Q, R);
  if (!start || !start->accurate) return std::nullopt;
  const Matrix& P = start->P;
  const Matrix BtP = plant.B.transpose() * P;
  const Matrix S = Symmetrized(R + BtP * plant.B);
  if (!DoublingIsAccurate(P) || !Cholesky(Q - 1e-3 * P) || !ScaledEigenvaluesExceed(S, 1e-3)) {
    return std::nullopt;
  }
  const Matrix K = SolvePositiveDefinite(S, BtP * plant.A);
  return Lqr{P, S, K, plant.ClosedLoop(K)};
}

}  // namespace

std::variant<Lqr, LqrFailure> SolveLqr(const Plant& plant, const Matrix& Q, const Matrix& R) {
  if (!plant.A.allFinite() || !plant.B.allFinite()) return LqrFailure::kNoConvergence;
  const Matrix symmetric_Q = Symmetrized(Q);
  const Matrix symmetric_R = Symmetrized(R);
  const bool detectable = IsDetectable(plant.A, Q);
  // A small plant gets the last digits in any case, as they cost it only microseconds.
  constexpr Eigen::Index kMaxStatesRefined = 8;
  if (detectable && plant.A.rows() > kMaxStatesRefined) {
    if (auto lqr = WithoutPolish(plant, symmetric_Q, symmetric_R)) return *std::move(lqr);
  }
  if (!IsStabilizable(plant)) return LqrFailure::kNotStabilizable;
  if (!detectable) return LqrFailure::kNotDetectable;

  std::optional<Lqr> lqr = RiccatiByNewton(plant, symmetric_Q, symmetric_R);
  if (!lqr) return LqrFailure::kNoConvergence;
  return *std::move(lqr);
}

std::vector<std::optional<Matrix>> OptimalGains(const std::vector<Plant>& plants, const Matrix& Q,
                                                const Matrix& R) {
  const Eigen::Index n = Q.rows();
  const Eigen::Index m = R.rows();
  // A column holds one plant's matrix, row by row.
  const Matrix As = VecColumns(plants, [](const Plant& plant) { return plant.A.transpose(); });
  const Matrix Bs = VecColumns(plants, [](const Plant& plant) { return plant.B.transpose(); });
  const Matrix symmetric_Q = Symmetrized(Q);
  const Matrix symmetric_R = Symmetrized(R);
  Matrix Ks(m * n, std::ssize(plants));
  Matrix Ps(n * n, std::ssize(plants));
  SolveLqrStack({.count = std::ssize(plants),
                 .states = static_cast<int>(n),
                 .inputs = static_cast<int>(m),
                 .A = {As.data(), n * n},
                 .B = {Bs.data(), n * m},
                 .Q = {symmetric_Q.data()},
                 .R = {symmetric_R.data()},
                 .K = Ks.data(),
                 .P = Ps.data(),
                 .few = true});
  std::vector<std::optional<Matrix>> gains(plants.size());
  for (Eigen::Index i = 0; i < Ks.cols(); ++i) {
    if (Ks.col(i).allFinite()) gains[i] = Reshaped(Ks.col(i), n, m).transpose();
  }
  return gains;
}

std::string Describe(LqrFailure failure, const Plant& plant, const Matrix& Q) {
  switch (failure) {
    case LqrFailure::kNotStabilizable:
      return "(A, B) is not stabilizable, as the input cannot reach " +
             DescribeMode(UnstabilizableMode(plant).value_or(Mode()));
    case LqrFailure::kNotDetectable:
      return "(Q, A) is not detectable, as the cost does not see " +
             DescribeMode(UndetectableMode(plant.A, Q).value_or(Mode()));
    case LqrFailure::kNoConvergence:
      break;
  }
  return "the Riccati equation is too ill-conditioned, or its solution too large, for double "
         "precision";
}

}  // namespace regretta
