// The step from cost regret to regret: V_T − V*_T = (V_T − T·J) + (T·J − V*_T).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/model/family.h"
#include "engine/model/lqr.h"

namespace regretta {

// T·J − V*_T for each horizon, as kernels::OffsetProblems defines it. `lqr` solves `plant`, and the
// horizons increase.
[[nodiscard]] std::vector<double> HorizonOffsets(const Plant& plant, const Matrix& Q,
                                                 const Matrix& R, const Lqr& lqr, const Matrix& W,
                                                 const Vector& x0,
                                                 std::span<const std::int64_t> horizons);

}  // namespace regretta
