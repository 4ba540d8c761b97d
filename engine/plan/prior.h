// What the learners believe before any data. docs/policies.md, "The prior", gives the rules.
#pragma once

#include "engine/plan/nominal.h"
#include "kernels/model.h"

namespace regretta {

struct Prior : kernels::Prior {
  // The diagonal of the Σ z z', for z = (x, u), that would tell about as much as this prior.
  Vector gram;
  Numbers numbers;
};

// The paper's setting: the truth is a θ or a radius about a model, and no uncertainty is stated.
[[nodiscard]] bool HasBallForPrior(const Study& study);

// The standard deviation of each θ_i: those that the study states, or else where the default
// starts. That is infinite without a model.
[[nodiscard]] Vector StudyDeviations(const Study& study, const Nominal& nominal);

// The prior of those deviations. For a learner of the visible part, it is restricted to the θ that
// are uncorrelated with every invisible direction. Unlike M itself, that space is free of units.
[[nodiscard]] Prior StudyPrior(const Study& study, const Nominal& nominal, bool visible_part);

// The prior of a ridge of 1, with a scale that is fitted if there is a model.
[[nodiscard]] Prior IsotropicPrior(const Study& study, const Nominal& nominal);

// Input j gets the deviation σ · shape_j. Each input then costs the same, and all of them σ² tr S.
[[nodiscard]] Vector EvenShape(const Matrix& S);

}  // namespace regretta
