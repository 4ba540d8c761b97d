#include "engine/plan/blocks.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/plan/reduction.h"
#include "kernels/pack.h"

namespace regretta {

namespace {

using kernels::kLanes;

std::int64_t BlockSize(double wanted, double most) {
  const double within = std::clamp(wanted, double{kLanes}, most);
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(within)));
}

// Of the blocks between the trajectories `first` and 2·first, where `first` is a power of two.
std::int64_t SizeFrom(const Blocks& blocks, std::int64_t first) {
  constexpr std::int64_t kBlocksOfOneSize = 128;
  if (first < blocks.lead * kLanes) return kLanes;
  return std::max(std::min(first, blocks.size),
                  std::min(first / kBlocksOfOneSize, blocks.size << blocks.doublings));
}

}  // namespace

Blocks Blocks::ForBatches(int regressors, int parameters) {
  // Large enough to hide the cost of a call to Python, as long as a batch's arrays stay small.
  constexpr double kLargestBatch = 1024;
  constexpr double kBatchBytes = 1 << 26;
  const double bytes = 8 * (12.0 * regressors * regressors + 2 * parameters);
  return {0, BlockSize(kBatchBytes / bytes, kLargestBatch)};
}

Blocks Blocks::ForCost(double cost, std::size_t passes, std::size_t horizons, bool thinned) {
  // A millisecond for each cell is long enough to hide the cost of merging.
  constexpr double kBlockTime = 1e6;
  const double cells = std::min(static_cast<double>(horizons), 64.0);
  const std::int64_t size = BlockSize(cells * kBlockTime / cost, 2048);
  // A stop loses the blocks under way, so they stay short.
  constexpr double kLongestBlockTime = 2.5e8;
  constexpr double kReadingCost = 50;
  const double total =
      static_cast<double>(passes) * (cost + kReadingCost * static_cast<double>(horizons));
  const int doublings = std::ilogb(kLongestBlockTime / (total * static_cast<double>(size)));
  return {thinned ? kUnthinnedTrajectories / kLanes : 0, size, std::max(doublings, 0)};
}

std::int64_t Blocks::First(std::int64_t block) const {
  if (block == 0) return 0;
  for (std::int64_t first = kLanes, before = 1;; first *= 2) {
    const std::int64_t each = SizeFrom(*this, first);
    if (block - before <= first / each) return first + (block - before) * each;
    before += first / each;
  }
}

std::int64_t Blocks::Covering(std::int64_t count) const {
  std::int64_t blocks = count > 0 ? 1 : 0;
  for (std::int64_t first = kLanes; first < count; first *= 2) {
    blocks += (std::min(count - first, first) - 1) / SizeFrom(*this, first) + 1;
  }
  return blocks;
}

Block BlockRange::At(std::int64_t turn) const {
  const std::int64_t block = shard.BlockAt(turn);
  const std::int64_t next = blocks.First(block + 1);
  return {blocks.First(block), next, std::min(next, count)};
}

}  // namespace regretta
