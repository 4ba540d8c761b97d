// The keys whose defaults depend on the study.
#pragma once

#include "kernels/policies/key.h"

namespace regretta::kernels {

// The plan reads fixed_radius, since it replaces first_epoch and rho_max.
inline constexpr Key kFixedRadius{"fixed_radius", "the constant radius of Remark 3", "none",
                                  kPositive, "truth"};
inline constexpr Key kCRho{"c_rho", "c in the shrinking radius c · N^(−1/4)",
                           "1.2 times the truth's radius if that shrinks, and otherwise inf",
                           kPositiveOrInf};
inline constexpr Key kMatrixRadius{"matrix_radius", "the radius of the Frobenius ball about F0",
                                   "one that holds the sampled closed loops", kPositiveOrInf};
inline constexpr Key kRidge{"ridge", "a penalty on ‖θ‖², which replaces the prior",
                            "none, or that of a prior spread over the ball", kNonNegative};
inline constexpr Key kEllipsoid{"ellipsoid", "the bound on tr((Θ − Θ̂) V (Θ − Θ̂)')",
                                "tr W · (nx + nu), its mean at the true plant", kNonNegative,
                                kOracle};

}  // namespace regretta::kernels
