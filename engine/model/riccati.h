// The numerical core of SolveLqr: the stabilizing solution of P = Q + A'PA − A'PB(R + B'PB)⁻¹B'PA,
// for symmetric Q and R. Nothing here tests stabilizability or detectability.
#pragma once

#include <optional>

#include "engine/model/family.h"
#include "engine/model/lqr.h"

namespace regretta {

// The kernel's solution, which is empty where its doubling breaks down.
struct RiccatiStart {
  Matrix P;
  bool accurate = false;  // by the kernel's own check
};
[[nodiscard]] std::optional<RiccatiStart> RiccatiByDoubling(const Plant& plant, const Matrix& Q,
                                                            const Matrix& R);

// Whether a loop with this cost-to-go is nearly a contraction once its states are scaled. Doubling
// takes no notice of scale, so it is then accurate in the coordinates given.
[[nodiscard]] bool DoublingIsAccurate(const Matrix& P);

// Doubling followed by Newton's method with a double-double residual. Empty if no start is found
// from which that converges.
[[nodiscard]] std::optional<Lqr> RiccatiByNewton(const Plant& plant, const Matrix& Q,
                                                 const Matrix& R);

}  // namespace regretta
