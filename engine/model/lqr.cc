#include "engine/model/lqr.h"

#include <utility>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/riccati.h"

namespace regretta {

std::variant<Lqr, LqrFailure> SolveLqr(const Plant& plant, const Matrix& Q, const Matrix& R) {
  if (!plant.A.allFinite() || !plant.B.allFinite()) return LqrFailure::kNoConvergence;
  if (!IsStabilizable(plant)) return LqrFailure::kNotStabilizable;
  if (!IsDetectable(plant.A, Q)) return LqrFailure::kNotDetectable;

  std::optional<Lqr> lqr = RiccatiByNewton(plant, Symmetrized(Q), Symmetrized(R));
  if (!lqr) return LqrFailure::kNoConvergence;
  return *std::move(lqr);
}

std::vector<std::optional<Matrix>> OptimalGains(const std::vector<Plant>& plants, const Matrix& Q,
                                                const Matrix& R) {
  const std::vector<std::optional<Matrix>> Ps = RiccatiByDoubling(plants, Symmetrized(Q), R);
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
