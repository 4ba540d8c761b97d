// X = F X F' + W, for a symmetric W that need not be definite. There is no result unless F is
// stable. F may be badly scaled or far from normal.
#pragma once

#include <optional>
#include <vector>

#include "engine/model/family.h"

namespace regretta {

[[nodiscard]] std::optional<Matrix> SolveLyapunov(const Matrix& F, const Matrix& W);

// One solution for each W, which is cheaper than solving them one by one.
[[nodiscard]] std::optional<std::vector<Matrix>> SolveLyapunov(const Matrix& F,
                                                               const std::vector<Matrix>& Ws);

// At most nx matrices F_p with X = Σ F_p W F_p' for every W, for a stable F that is nearly a
// contraction. A W of low rank then costs far less than a doubling.
[[nodiscard]] std::vector<Matrix> LyapunovTerms(const Matrix& F);

// Whether the powers of F vanish, in coordinates in which they would not grow much first.
[[nodiscard]] bool PowersVanish(Matrix F);

}  // namespace regretta
