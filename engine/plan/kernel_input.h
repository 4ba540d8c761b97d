// A plan as the kernel reads it. The results are views into the plan, which must outlive them.
#pragma once

#include "engine/plan/plan.h"
#include "kernels/cell.h"

namespace regretta {

[[nodiscard]] kernels::Model KernelModel(const Plan& plan);
[[nodiscard]] kernels::NoiseSource KernelNoise(const Plan& plan);
// At its full depth.
[[nodiscard]] kernels::Cell KernelCell(const Plan& plan, const Cell& cell);

}  // namespace regretta
