#include "engine/model/lqr.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/riccati.h"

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
  const std::string where =
      states.size() < 2
          ? fmt::format("state {}", fmt::join(states, ""))
          : fmt::format("states {} and {}", fmt::join(states.begin(), states.end() - 1, ", "),
                        states.back());

  // Round-off splits a repeated real eigenvalue into a complex pair.
  const double imaginary = std::abs(mode.eigenvalue.imag());
  const std::string value =
      imaginary < 1e-7 * std::abs(mode.eigenvalue)
          ? fmt::format("eigenvalue {:.7g}", mode.eigenvalue.real())
          : fmt::format("eigenvalues {:.7g} ± {:.7g}i", mode.eigenvalue.real() + 0.0, imaginary);
  return fmt::format("the mode with {}, which lies {}in {} and does not decay", value,
                     many ? "mainly " : "", where);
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
    const std::optional<Matrix> P = RiccatiByDoubling({plant}, symmetric_Q, symmetric_R).front();
    if (auto lqr = ConfirmRiccati(plant, symmetric_Q, symmetric_R, P)) return *std::move(lqr);
  }
  if (!IsStabilizable(plant)) return LqrFailure::kNotStabilizable;
  if (!detectable) return LqrFailure::kNotDetectable;

  std::optional<Lqr> lqr = RiccatiByNewton(plant, symmetric_Q, symmetric_R);
  if (!lqr) return LqrFailure::kNoConvergence;
  return *std::move(lqr);
}

std::vector<std::optional<Matrix>> OptimalGains(const std::vector<Plant>& plants, const Matrix& Q,
                                                const Matrix& R, GivenCoordinates coordinates) {
  const std::vector<std::optional<Matrix>> Ps = RiccatiByDoubling(plants, Symmetrized(Q), R);
  std::vector<std::optional<Matrix>> gains(plants.size());
  for (std::size_t i = 0; i < plants.size(); ++i) {
    const std::optional<Matrix>& P = Ps[i];
    if (coordinates == GivenCoordinates::kAny) {
      if (const std::optional<Lqr> lqr = ConfirmRiccati(plants[i], Q, R, P)) gains[i] = lqr->K;
    } else if (P) {
      const Matrix BtP = Product(plants[i].B.transpose(), *P);
      Matrix K = SolvePositiveDefinite(R + Product(BtP, plants[i].B), Product(BtP, plants[i].A));
      if (K.allFinite()) gains[i] = std::move(K);
    }
    if (gains[i]) continue;
    const std::variant<Lqr, LqrFailure> result = SolveLqr(plants[i], Q, R);
    if (const auto* lqr = std::get_if<Lqr>(&result)) gains[i] = lqr->K;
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
