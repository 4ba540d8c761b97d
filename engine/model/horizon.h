// The step from cost regret to regret: V_T − V*_T = (V_T − T·J) + (T·J − V*_T).
#pragma once

#include <cstdint>

#include "engine/model/family.h"
#include "engine/model/lqr.h"

namespace regretta {

// T·J − V*_T = Σ_{h<T} tr((P − P_h) W) − x0'P_T x0, where P_h solves the problem with h steps left
// (40) and P_0 = 0. `lqr` solves `plant`, and an empty x0 is zero.
//
// The series is summed term by term while that is quick, and in blocks once it has become smooth,
// so a slow closed loop and a horizon of 2^50 are both cheap.
[[nodiscard]] double HorizonOffset(const Plant& plant, const Lqr& lqr, const Matrix& W,
                                   const Vector& x0, std::int64_t horizon);

}  // namespace regretta
