// A plan as the kernel reads it. The results are views into the plan, which must outlive them.
#pragma once

#include "engine/plan/plan.h"
#include "kernels/pass.h"

namespace regretta {

[[nodiscard]] kernels::NoiseSource KernelNoise(const Plan& plan);
// For a pack that is not thinned.
[[nodiscard]] kernels::Pass KernelPass(const Plan& plan, const Pass& pass);

}  // namespace regretta
