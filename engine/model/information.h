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

}  // namespace regretta
