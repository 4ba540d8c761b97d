#include "engine/model/sensitivity.h"

#include <utility>

#include "engine/model/decompositions.h"

namespace regretta {

std::vector<Sensitivity> Sensitivities(const Plant& plant, const Lqr& lqr,
                                       const std::vector<Plant>& changes) {
  const Matrix PF = lqr.P * lqr.F;
  const Matrix BtP = plant.B.transpose() * lqr.P;
  std::vector<Matrix> forcing(changes.size());
  std::vector<Matrix> direct(changes.size());  // the terms of (36) without DP
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Matrix Z = changes[i].ClosedLoop(lqr.K);
    forcing[i] = 2 * Symmetrized(Z.transpose() * PF);
    direct[i] = changes[i].B.transpose() * PF + BtP * Z;
  }

  std::optional<std::vector<Matrix>> DPs = SolveLyapunov(lqr.F.transpose(), forcing);
  if (!DPs) DPs.emplace(changes.size(), NotANumber(PF.rows(), PF.cols()));
  const Matrix inverse_root = Whitening(lqr.S);
  std::vector<Sensitivity> sensitivities(changes.size());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    Matrix& DP = (*DPs)[i];
    const Matrix SDK = direct[i] + plant.B.transpose() * DP * lqr.F;
    sensitivities[i] = {std::move(DP), inverse_root.transpose() * (inverse_root * SDK)};
  }
  return sensitivities;
}

Matrix GainDerivatives(const NormalizedLoop& loop, const std::vector<Plant>& changes,
                       const Matrix& state_root) {
  return VecColumns(Sensitivities(loop.plant(), loop.lqr(), changes),
                    [&](const Sensitivity& along) { return along.DK * state_root; });
}

std::vector<Sensitivity> Sensitivities(const NormalizedLoop& loop, std::vector<Plant> changes) {
  for (Plant& change : changes) change = loop.Of(change);
  std::vector<Sensitivity> sensitivities = Sensitivities(loop.plant(), loop.lqr(), changes);
  const Matrix& to = loop.states().to;
  for (auto& [DP, DK] : sensitivities) {
    DP = Symmetrized(to.transpose() * DP * to);
    DK = loop.UserGain(DK);
  }
  return sensitivities;
}

std::vector<Sensitivity> ParameterSensitivities(const Family& family, const Lqr& lqr) {
  std::vector<Plant> changes(family.dimension());
  for (int i = 0; i < family.dimension(); ++i) changes[i] = family.Parameter(i);
  return Sensitivities(NormalizedLoop(family, lqr), std::move(changes));
}

}  // namespace regretta
