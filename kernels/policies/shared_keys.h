// The keys that several policies take or that the plan looks at, with their defaults.
#pragma once

#include "kernels/policies/keys.h"

namespace regretta::kernels {

// The plan reads fixed_radius, since it replaces first_epoch and rho_max.
inline constexpr Key kFixedRadius{"fixed_radius", "the constant radius of Remark 3", "none",
                                  kPositive, "truth"};
inline constexpr Key kCRho{"c_rho", "c in the shrinking radius c · N^(−1/4)",
                           "1.2 times the truth's radius if that shrinks, and otherwise inf",
                           kPositiveOrInf};
inline constexpr Key kMatrixRadius{"matrix_radius", "the radius of the Frobenius ball about F0",
                                   "one that holds the sampled closed loops", kPositiveOrInf};
inline constexpr Key kRidge{"ridge", "the penalty that pulls an estimate toward θ = 0",
                            "that of a prior spread over the ball; 1e-5 without a model",
                            kNonNegative};

// The c_ρ of the radius min(ρ̄, c_ρ N^(−1/4)), equation (14). A radius that shrank faster than the
// truth would pass it, and the loss would turn linear.
inline double ChooseCRho(Keys& keys) {
  keys.Number(kFixedRadius, kNotANumber);  // asked for only so that the policy has the key
  return keys.Number(kCRho, [](const StudyFacts& facts) { return 1.2 * facts.shrinking_radius; });
}

// The precision of a prior that spreads the estimated parameters over their ball, beside data whose
// noise has that variance.
inline double PriorRidge(const StudyFacts& facts, double variance) {
  constexpr double kWithoutModel = 1e-5;
  if (!facts.has_model) return kWithoutModel;
  const double radius = facts.prior_radius();
  return variance * facts.estimated / (radius * radius);
}

// For least squares with the weight I.
inline double ChoosePlainRidge(Keys& keys) {
  return keys.Number(
      kRidge, [](const StudyFacts& facts) { return PriorRidge(facts, facts.noise_variance); });
}

// For least squares with the weight W⁻¹.
inline double ChooseWeightedRidge(Keys& keys) {
  return keys.Number(kRidge, [](const StudyFacts& facts) { return PriorRidge(facts, 1); });
}

}  // namespace regretta::kernels
