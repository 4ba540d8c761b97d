// What data tell about θ, and what not knowing it costs. With Σ = FΣF' + W and Z = A[v] − B[v]K,
//
//   H_ik = tr(DK[u_i]' S DK[u_k] Σ)       an error e in θ costs e'He a step
//   I_ik = tr(W⁻¹ Z[u_i] Σ Z[u_k]')       the information in a step under optimal feedback
//
// In each function `lqr` solves the family's nominal plant. A singular W is raised by a tiny share
// of Σ before it is inverted.
#pragma once

#include <optional>

#include "engine/model/family.h"
#include "engine/model/lqr.h"
#include "engine/model/regime.h"
#include "engine/model/subspace.h"
#include "kernels/noise/law.h"

namespace regretta {

// The j in J_w = j·W⁻¹, the Fisher information of the noise. Empty for the laws without a smooth
// density (Assumption 3): uniform, Rademacher and recorded. `degrees` is read for Student's t only.
[[nodiscard]] std::optional<double> NoiseInformation(kernels::Law law, double degrees);

// The d×d matrix j·I, along the parameters themselves.
[[nodiscard]] Matrix FisherInformation(const Family& family, const Lqr& lqr, const Matrix& W,
                                       double j);

// c = tr(H J⁺) on the invisible directions, with J_ik = tr(D B[u_i]' W⁻¹ B[u_k] D) for D =
// diag(shape). After N steps of input noise with the deviations σ · shape, they still cost c/(Nσ²)
// a step. It is 0 if none is harmful.
[[nodiscard]] double HiddenLoss(const Family& family, const Lqr& lqr, const Matrix& W,
                                const Structure& structure, const Vector& shape);

// The loss per unit of ln T that learning should cost, and the horizon from which it does. The u_i
// are an orthonormal basis of M, and L has the columns vec(Z[u_i]). After N steps FCE's error has
// the covariance C/N, with C = L⁺ (W ⊗ Σ⁻¹) L⁺', and an efficient one's I⁻¹/N. The slopes follow
// from that asymptotic argument. They are not proved, and need controller identifiability.
struct Slopes {
  double trace_hc = 0;         // tr(HC)
  double trace_hi = 0;         // tr(H I⁻¹) with J_w = W⁻¹
  double trace_c = 0;          // tr C
  double trace_i_inverse = 0;  // tr I⁻¹
  // Up to about this T, input noise tells more about θ than it costs: tr(H I⁻¹ J I⁻¹)/nu, where J
  // is the information that noise of covariance S⁻¹ gives through B[v].
  double exploration_horizon = 0;

  // Loss per unit of ln T, where each epoch is `growth` > 1 times as long as the one before.
  [[nodiscard]] double Fce(double growth) const;        // tr(HC)·γ/ln γ
  [[nodiscard]] double PooledFce(double growth) const;  // tr(H I⁻¹)·(γ − 1)/ln γ, under any law
  // The same for an efficient estimator that updates at every step, under J_w = j·W⁻¹.
  [[nodiscard]] double Efficient(double j) const { return trace_hi / j; }

  // About the horizon from which each slope applies, for estimates kept in a ball of this radius.
  // Until the error of an estimate fits in the ball, the projection limits the loss, and the data
  // do not.
  [[nodiscard]] double FceOnset(double growth, double radius) const;
  [[nodiscard]] double PooledFceOnset(double radius) const;
};

// `visible` is M. With a singular W the terms in I are NaN, and so are those in C if the noise does
// not excite every state.
[[nodiscard]] Slopes PredictSlopes(const Family& family, const Lqr& lqr, const Subspace& visible,
                                   const Matrix& W);

}  // namespace regretta
