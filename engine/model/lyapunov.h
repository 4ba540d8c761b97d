// X = F X F' + W, for a symmetric W that need not be definite. There is no result unless F is
// stable.
#pragma once

#include <optional>
#include <vector>

#include "engine/model/family.h"

namespace regretta {

[[nodiscard]] std::optional<Matrix> SolveLyapunov(const Matrix& F, const Matrix& W);

// One solution for each W. A batch of 16 costs as much as a single equation.
[[nodiscard]] std::optional<std::vector<Matrix>> SolveLyapunov(const Matrix& F,
                                                               const std::vector<Matrix>& Ws);

// Whether the powers of each F vanish, tested in the same batches.
[[nodiscard]] std::vector<bool> AreStable(const std::vector<Matrix>& Fs);

}  // namespace regretta
