// When a policy updates, and how much it explores in between.
#pragma once

#include <cstdint>
#include <vector>

namespace regretta::kernels {

struct Epoch {
  std::int64_t start = 0;
  std::int64_t steps = 0;
};

struct Schedule {
  static constexpr std::int64_t kEndless = std::int64_t{1} << 60;
  enum class Growth : std::uint8_t { kGeometric, kLinear, kDeterminant };

  std::int64_t first_epoch = kEndless;
  Growth growth = Growth::kGeometric;
  double ratio = 2;  // of geometric growth
  std::int64_t min_epoch = 1;
  std::int64_t max_epoch = kEndless;
  double exploration_std = 0;
  double exploration_decay = 0.25;
  double trigger_ratio = 2;  // by which det V grows in an epoch, under the trigger
  double forgetting = 1;  // at an update, earlier sums are multiplied by this for each step since

  // About how many steps data last for.
  [[nodiscard]] double memory() const { return 1 / (1 - forgetting); }
  [[nodiscard]] bool triggered() const { return growth == Growth::kDeterminant; }
  [[nodiscard]] bool explores() const { return exploration_std > 0; }
  // Whether each epoch is a fixed multiple, above 1, of the one before.
  [[nodiscard]] bool geometric() const {
    return growth == Growth::kGeometric && ratio > 1 && max_epoch == kEndless;
  }

  // N_j = ⌈first_epoch · ratio^j⌉ or first_epoch · (j + 1), held between min_epoch and max_epoch.
  // Under the trigger it is the most that an epoch may last.
  [[nodiscard]] std::int64_t Length(std::int64_t j) const;

  // σ_j = exploration_std · (N_j / N_0)^(−exploration_decay). Epochs that do not lengthen on a
  // timetable take 1 + start / N_0 for that ratio, which is what it comes to when they double.
  [[nodiscard]] double ExplorationStd(std::int64_t j, double start) const;

  // The epochs that start before the horizon, the last of them cut short there. There are none
  // under the trigger, or if there would be more than `most`.
  [[nodiscard]] std::vector<Epoch> EpochsUntil(std::int64_t horizon, int most) const;
};

// The ceiling of a number that carries round-off: 120.00000000000001 gives 120. At most kEndless.
[[nodiscard]] std::int64_t GuardedCeiling(double x);

}  // namespace regretta::kernels
