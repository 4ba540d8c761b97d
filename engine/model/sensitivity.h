// How the regulator moves with the plant: Lemma 2 of the paper. With Z = A[v] − B[v]K,
//
//   DP = F' DP F + Z'PF + F'PZ                (35)
//   S DK = B[v]'PF + B' DP F + B'PZ           (36)
#pragma once

#include <vector>

#include "engine/model/family.h"
#include "engine/model/lqr.h"
#include "engine/model/normalized_loop.h"

namespace regretta {

struct Sensitivity {
  Matrix DP;
  Matrix DK;
};

// The derivatives along each change (A[v], B[v]) of the loop's plant. The changes and the results
// are in the user's coordinates, and the work is done in the loop's, so they are accurate for any
// plant.
[[nodiscard]] std::vector<Sensitivity> Sensitivities(const NormalizedLoop& loop,
                                                     std::vector<Plant> changes);

// The same along each parameter, at the nominal plant, which `lqr` solves.
[[nodiscard]] std::vector<Sensitivity> ParameterSensitivities(const Family& family, const Lqr& lqr);

// The same, worked out in the coordinates given, for the plant that `lqr` solves. They are NaN if
// lqr.F is so ill-conditioned that rounding it to doubles has made it unstable.
[[nodiscard]] std::vector<Sensitivity> Sensitivities(const Plant& plant, const Lqr& lqr,
                                                     const std::vector<Plant>& changes);

// The columns vec(DK·Σ^½) for changes in the loop's coordinates. As S = I there, their Gram matrix
// is the H of information.h.
[[nodiscard]] Matrix GainDerivatives(const NormalizedLoop& loop, const std::vector<Plant>& changes,
                                     const Matrix& state_root);

}  // namespace regretta
