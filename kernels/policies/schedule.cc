#include "kernels/policies/schedule.h"

#include <algorithm>
#include <cmath>

namespace regretta::kernels {

std::int64_t GuardedCeiling(double x) {
  if (!(x < static_cast<double>(Schedule::kEndless))) return Schedule::kEndless;
  const double nearest = std::round(x);
  return static_cast<std::int64_t>(std::abs(x - nearest) <= 1e-13 * x ? nearest : std::ceil(x));
}

std::int64_t Schedule::Length(std::int64_t j) const {
  if (triggered()) return max_epoch;
  const auto index = static_cast<double>(j);
  const double factor = growth == Growth::kLinear ? index + 1 : std::pow(ratio, index);
  return std::clamp(GuardedCeiling(static_cast<double>(first_epoch) * factor), min_epoch,
                    max_epoch);
}

double Schedule::ExplorationStd(std::int64_t j, double start) const {
  const bool lengthens = geometric() || (growth == Growth::kLinear && max_epoch == kEndless);
  const double age = lengthens ? static_cast<double>(Length(j)) / static_cast<double>(Length(0))
                               : 1 + std::min(start, memory()) / static_cast<double>(first_epoch);
  return exploration_std * std::pow(age, -exploration_decay);
}

std::vector<Epoch> Schedule::EpochsUntil(std::int64_t horizon, int most) const {
  std::vector<Epoch> epochs;
  for (std::int64_t start = 0; start < horizon; start += epochs.back().steps) {
    if (triggered() || std::ssize(epochs) == most) return {};
    epochs.push_back({start, std::min(Length(std::ssize(epochs)), horizon - start)});
  }
  return epochs;
}

}  // namespace regretta::kernels
