#pragma once

#include <memory>

#include "engine/plan/nominal.h"
#include "engine/study/study.h"
#include "kernels/policies/external.h"

namespace regretta {

// A user's policy on Eigen's types, in the form that the kernel calls. An action of the wrong
// shape, or with a negative exploration, throws std::invalid_argument out of the run.
[[nodiscard]] std::shared_ptr<const kernels::ExternalPolicy> AdaptCustomPolicy(
    const Policy& policy, const Nominal& nominal);

}  // namespace regretta
