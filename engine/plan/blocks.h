#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace regretta {

// How one policy's trajectories fall into blocks, which are the unit of work, of saving and of
// sharding. It depends on neither the count, the threads nor the other policies, and so neither
// does the order of any sum.
//
// The blocks hold 16, 16, 32, 64, ... trajectories up to `size`, so a slow policy saves early, and
// block 0 is cheap to replay.
struct Blocks {
  std::int64_t lead = 0;  // blocks of one pack that come first, to get long runs onto all cores
  std::int64_t size = 0;
  // How often that size may double again, while a block stays within 1/128 of those before it.
  // Blocks are merged one at a time, so a long run needs large ones, while a short run needs many.
  std::int64_t doublings = 0;

  // For trajectories that take `cost` nanoseconds in each of that many passes, and are read at that
  // many horizons.
  [[nodiscard]] static Blocks ForCost(double cost, std::size_t passes, std::size_t horizons,
                                      bool thinned);
  // For a custom policy, to which a block is one batch. `regressors` is nx + nu.
  [[nodiscard]] static Blocks ForBatches(int regressors, int parameters);

  [[nodiscard]] std::int64_t First(std::int64_t block) const;
  // The blocks that hold any of the first `count` trajectories.
  [[nodiscard]] std::int64_t Covering(std::int64_t count) const;

  bool operator==(const Blocks&) const = default;
};

// Every shard runs block 0, by which a merge tells that their policies are the same, and shard 0
// alone counts it. The shards take the other blocks in turn.
struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;

  [[nodiscard]] std::int64_t BlockAt(std::int64_t turn) const {
    return turn == 0 ? 0 : 1 + index + (turn - 1) * count;
  }
  // The turns in which it runs its share of that many blocks.
  [[nodiscard]] std::int64_t Turns(std::int64_t blocks) const {
    return blocks == 0 ? 0 : 1 + (blocks - 2 - index + count) / count;
  }

  bool operator==(const Shard&) const = default;
};

// The trajectories of a block run from `first` to `end`, and count up to `cut`.
struct Block {
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t cut = 0;

  [[nodiscard]] bool partial() const { return cut < end; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 trips over the implied comparison with 0
  auto operator<=>(const Block&) const = default;
};

// One policy's blocks at a shard's turns first, first + stride, ... below `end`.
struct BlockRange {
  int policy = 0;
  Blocks blocks;
  Shard shard;
  std::int64_t count = 0;  // the trajectory at which the last block is cut
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t stride = 1;

  [[nodiscard]] std::int64_t size() const {
    return end > first ? (end - first - 1) / stride + 1 : 0;
  }
  [[nodiscard]] Block At(std::int64_t turn) const;
};

}  // namespace regretta
