#include "engine/model/sensitivity.h"

#include <limits>

#include "engine/model/decompositions.h"

namespace regretta {

std::vector<Sensitivity> Sensitivities(const Plant& plant, const Lqr& lqr,
                                       const std::vector<Plant>& changes) {
  const Matrix PF = lqr.P * lqr.F;
  const Matrix BtP = plant.B.transpose() * lqr.P;
  std::vector<Matrix> forcing(changes.size());
  std::vector<Matrix> direct(changes.size());  // the terms of (36) without DP
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Matrix Z = changes[i].A - changes[i].B * lqr.K;
    const Matrix ZtPF = Z.transpose() * PF;
    forcing[i] = ZtPF + ZtPF.transpose();
    direct[i] = changes[i].B.transpose() * PF + BtP * Z;
  }

  std::optional<std::vector<Matrix>> DPs = SolveLyapunov(lqr.F.transpose(), forcing);
  if (!DPs) {
    DPs.emplace(changes.size(), lqr.P * std::numeric_limits<double>::quiet_NaN());
  }
  const Matrix root = ForgivingCholesky(lqr.S);
  const Matrix inverse_root = SolveLower(root, Matrix::Identity(root.rows(), root.cols()));
  std::vector<Sensitivity> sensitivities(changes.size());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    Matrix& DP = (*DPs)[i];
    const Matrix SDK = direct[i] + plant.B.transpose() * DP * lqr.F;
    sensitivities[i] = {std::move(DP), inverse_root.transpose() * (inverse_root * SDK)};
  }
  return sensitivities;
}

std::vector<Plant> ChangesAlong(const Family& family, const Matrix& directions) {
  std::vector<Plant> changes(directions.cols());
  for (Eigen::Index k = 0; k < directions.cols(); ++k)
    changes[k] = family.Change(directions.col(k));
  return changes;
}

}  // namespace regretta
