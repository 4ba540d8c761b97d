// What theory expects of a learner.
#pragma once

#include <optional>
#include <vector>

#include "engine/model/information.h"
#include "engine/plan/plan.h"

namespace regretta {

// The slopes at the nominal plant, if the study has a use for them.
[[nodiscard]] std::optional<Slopes> NominalSlopes(const Plan& plan);

// A ball onto which a learner projects, and which ends up too small to hold the true value.
struct SmallBall {
  std::string_view key;  // that sets its radius
  double radius = 0;
  double needed = 0;
};

// Empty if the pass's learner can reach the truth at its last horizon.
[[nodiscard]] std::optional<SmallBall> BallThatMissesTruth(const Plan& plan, const Pass& pass);

// The loss per unit of ln T, by policy, radius and direction. It is NaN where the loss need not be
// logarithmic, where no formula is known, and for a study of one horizon.
[[nodiscard]] std::vector<double> PredictedSlopes(const Plan& plan);

}  // namespace regretta
