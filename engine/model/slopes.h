// Fisher information, and the loss per unit of ln T that learning it should cost.
//
// With an orthonormal basis u_i of M, the map L whose columns are vec(Z u_i), and Σ = FΣF' + W,
//
//   H_ik = tr(DK[u_i]' S DK[u_k] Σ)     C = L⁺ (W ⊗ Σ⁻¹) L⁺'     I = L' (J_w ⊗ Σ) L.
//
// An estimation error e costs e'He a step; after N steps FCE's has covariance C/N and an efficient
// one I⁻¹/N. The slopes follow from that asymptotic argument. They are not proved, and apply only
// under controller identifiability.
#pragma once

#include <optional>

#include "engine/model/family.h"
#include "engine/model/lqr.h"
#include "kernels/noise/law.h"

namespace regretta {

// The j in J_w = j·W⁻¹. Empty for the laws without a smooth density (Assumption 3): uniform,
// Rademacher and recorded. `degrees` is read for Student's t only.
[[nodiscard]] std::optional<double> NoiseInformation(kernels::Law law, double degrees);

// The d×d information in one step under optimal feedback, tr(J_w Z_i Σ Z_k'), for J_w = j·W⁻¹.
[[nodiscard]] Matrix FisherInformation(const Family& family, const Lqr& lqr, const Matrix& W,
                                       double j);

struct Slopes {
  double trace_hc = 0;  // tr(HC)
  double trace_hi = 0;  // tr(H I⁻¹) with J_w = W⁻¹

  // Loss per unit of ln T, where each epoch is `growth` > 1 times as long as the one before.
  [[nodiscard]] double Fce(double growth) const;        // tr(HC)·γ/ln γ
  [[nodiscard]] double PooledFce(double growth) const;  // tr(H I⁻¹)·(γ − 1)/ln γ, under any law
  // The same for an efficient estimator that updates at every step, under J_w = j·W⁻¹.
  [[nodiscard]] double Efficient(double j) const { return trace_hi / j; }
};

// `lqr` solves the family's nominal plant, `visible` spans M, and W is positive definite.
[[nodiscard]] Slopes PredictSlopes(const Family& family, const Lqr& lqr, const Matrix& visible,
                                   const Matrix& W);

}  // namespace regretta
