#include "engine/plan/blocks.h"

#include <algorithm>
#include <bit>

#include "engine/plan/reduction.h"
#include "kernels/pack.h"

namespace regretta {

using kernels::kLanes;

Blocks Blocks::ForCost(double average, double most) {
  // A millisecond for each cell is long enough to hide the bookkeeping.
  constexpr double kBlockTime = 1e6;
  const double wanted = std::clamp(kBlockTime / average, double{kLanes}, 2048.0);
  const auto size = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(wanted)));
  const bool uneven = size > kLanes && most * kLanes > kBlockTime;
  return {uneven ? kUnthinnedTrajectories / kLanes : 0, size};
}

std::int64_t Blocks::First(std::int64_t block) const {
  return std::min(block, lead) * kLanes + std::max<std::int64_t>(block - lead, 0) * size;
}

std::int64_t Blocks::Covering(std::int64_t count) const {
  if (count <= lead * kLanes) return (count + kLanes - 1) / kLanes;
  return lead + (count - lead * kLanes + size - 1) / size;
}

}  // namespace regretta
