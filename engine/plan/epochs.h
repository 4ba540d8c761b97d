#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/cell.h"

namespace regretta {

// When a policy updates, and how much it explores in between.
struct Schedule {
  static constexpr std::int64_t kEndless = std::int64_t{1} << 60;

  std::int64_t first_epoch = kEndless;
  std::optional<double> growth = 2;  // empty: linear
  double exploration_std = 0;
  double exploration_decay = 0.25;

  // N_j = ⌈first_epoch · growth^j⌉, or first_epoch · (j + 1).
  [[nodiscard]] std::int64_t Length(int j) const;
};

// The ceiling of a number that carries round-off: 120.00000000000001 gives 120. At most kEndless.
[[nodiscard]] std::int64_t GuardedCeiling(double x);

// The epochs that start before the horizon, the last of them cut short there. It leaves off after
// kMaxEpochs + 1. Epoch j explores with σ_j = exploration_std · (N_j / N_0)^(−exploration_decay).
[[nodiscard]] std::vector<kernels::Epoch> EpochsUntil(const Schedule& schedule,
                                                      std::int64_t horizon);

}  // namespace regretta
