// The values of a learner's own keys: those that the study states, and defaults for the rest.
#pragma once

#include "engine/study/study.h"
#include "kernels/policies/kind.h"

namespace regretta {

// What a default may depend on. A true plant that is given as matrices shows in none of it.
struct DefaultFacts {
  bool has_ball = true;       // whether the prior is spread over a ball, or else is a Prior
  double noise_variance = 1;  // tr W / nx
  int estimated = 0;          // the number of parameters that the policy estimates
  // The c of a truth at c · T^(−decay), if it shrinks as T^(−1/4) or faster and the policy is not
  // told its radius. Otherwise it is infinite.
  double shrinking_radius = kernels::kUnlimited;
  // These two are sampled, which is costly.
  std::function<double()> prior_radius;  // rho_max if that is finite, or else the family's scale
  std::function<double()> matrix_ball;   // about F0, to hold the closed loops within rho_max
};

[[nodiscard]] kernels::Options ChooseOptions(const Policy& policy, const kernels::LearnerKind& kind,
                                             const DefaultFacts& facts);

}  // namespace regretta
