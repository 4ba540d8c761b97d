#include "engine/plan/epochs.h"

#include <algorithm>
#include <cmath>

#include "engine/study/limits.h"

namespace regretta {

std::int64_t GuardedCeiling(double x) {
  if (!(x < static_cast<double>(Schedule::kEndless))) return Schedule::kEndless;
  const double nearest = std::round(x);
  return static_cast<std::int64_t>(std::abs(x - nearest) <= 1e-13 * x ? nearest : std::ceil(x));
}

std::int64_t Schedule::Length(int j) const {
  return GuardedCeiling(static_cast<double>(first_epoch) * (growth ? std::pow(*growth, j) : j + 1));
}

std::vector<kernels::Epoch> EpochsUntil(const Schedule& schedule, std::int64_t horizon) {
  std::vector<kernels::Epoch> epochs;
  for (std::int64_t start = 0; start < horizon && std::ssize(epochs) <= kMaxEpochs;) {
    const std::int64_t length = schedule.Length(static_cast<int>(epochs.size()));
    const double ratio = static_cast<double>(length) / static_cast<double>(schedule.first_epoch);
    epochs.push_back({start, std::min(length, horizon - start),
                      schedule.exploration_std * std::pow(ratio, -schedule.exploration_decay)});
    start += length;
  }
  return epochs;
}

}  // namespace regretta
