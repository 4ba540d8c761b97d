// The floor under the mean Bellman loss: the argument of the paper's Section 5, with its constants
// and to leading order. A step costs at least what the remaining uncertainty about K does, and
// information beyond that of optimal feedback has to be bought with loss. So
//
//   L_0 = 0,    L_{t+1} = L_t + min over M of tr(H (Λ₀ + I(M))⁻¹),
//
// over the experiments M that t steps and the loss L_t allow (experiment_design.h). H is that of
// information.h, I(M)_ik = tr(E_i' J_w E_k M) with E_i = [A_i − B_i K, B_i], and Λ₀ is the
// precision of the prior plus the information that the warm-up is expected to give.
#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "engine/model/family.h"
#include "engine/model/lqr.h"

namespace regretta {

// What a learner knows at t = 0.
struct Knowledge {
  // The standard deviation of each parameter: 0 if it is known, and infinite without a prior.
  Vector deviations;
  // A warm-up plays u = −gain·x + exploration_std·η from x0.
  std::int64_t warmup_steps = 0;
  double warmup_exploration_std = 0;
  Matrix warmup_gain = {};
  Vector warmup_shape = {};  // multiplies each entry of η; empty: ones

  [[nodiscard]] bool operator==(const Knowledge& other) const;
};

// Noise of a definite covariance W, with the Fisher information J_w = j·W⁻¹.
struct SmoothNoise {
  Matrix W;
  double j = 1;
};

enum class FloorFailure : std::uint8_t {
  kUninformed,     // Λ₀ is singular, so the first step's loss has no bound
  kNoConvergence,  // double precision cannot represent or find the floor
};

// The work grows as (nx + nu)⁶, and as the cube of CoupledParameters.
inline constexpr int kMaxFloorWidth = 32;  // nx + nu
inline constexpr int kMaxCoupledParameters = 256;

// The most parameters that must be treated together. Where they are entries of the plant, and W is
// diagonal or all rows have the same prior, each row is a problem of its own.
[[nodiscard]] int CoupledParameters(const Family& family, const Matrix& W,
                                    const Vector& deviations);

// L_T at each of the increasing horizons, to about 0.3%. No value depends on the other horizons.
// The true plant is the family's nominal one, and `lqr` solves it.
[[nodiscard]] std::variant<std::vector<double>, FloorFailure> LossFloor(
    const Family& family, const Lqr& lqr, const SmoothNoise& noise, const Vector& x0,
    const Knowledge& knowledge, std::span<const std::int64_t> horizons);

}  // namespace regretta
