// The infinite-horizon regulator of a known plant: equations (1) and (2) of the paper.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/model/family.h"
#include "engine/model/lyapunov.h"

namespace regretta {

// The optimal feedback is u = −Kx, and its average cost is J = tr(PW).
struct Lqr {
  Matrix P;  // the stabilizing solution of P = Q + K'RK + F'PF
  Matrix S;  // R + B'PB
  Matrix K;  // S⁻¹B'PA
  Matrix F;  // A − BK
};

enum class LqrFailure : std::uint8_t {
  kNotStabilizable,  // the input cannot reach a mode on or outside the unit circle
  kNotDetectable,    // the cost cannot see such a mode
  kNoConvergence,    // both hold, but double precision cannot represent or find the solution
};

// Needs a semidefinite Q and a definite R (assumptions.h), and uses their symmetric parts. A may be
// singular. P is singular if the plant is detectable but not observable.
[[nodiscard]] std::variant<Lqr, LqrFailure> SolveLqr(const Plant& plant, const Matrix& Q,
                                                     const Matrix& R);

// The optimal gain of each plant, if it has one, to about ten digits. Many plants are solved at
// once, which is far quicker than SolveLqr on each.
[[nodiscard]] std::vector<std::optional<Matrix>> OptimalGains(const std::vector<Plant>& plants,
                                                              const Matrix& Q, const Matrix& R);

// A clause without a capital or a full stop, to follow "... has no optimal gain: ". It names the
// eigenvalue at fault and the states in its mode.
[[nodiscard]] std::string Describe(LqrFailure failure, const Plant& plant, const Matrix& Q);

}  // namespace regretta
