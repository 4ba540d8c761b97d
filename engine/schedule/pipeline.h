// Blocks go out in order, run on all cores, and come back in order. So the bits are the same at any
// thread count, and a stop leaves each policy an exact prefix of its blocks.
#pragma once

#include <functional>

#include "engine/schedule/task.h"

namespace regretta {

// Gets one block, as a range for each of the policies that have finished it, and `add`, which adds
// it to some tallies. Returns the policies that need no more blocks.
using BlockSink = std::function<std::vector<int>(std::span<const BlockRange> done,
                                                 const std::function<void(BlockTallies&)>& add)>;

// Runs within RunOnThreads, with at most one range for each policy. The policies advance together,
// and those whose next blocks are the same draw their noise once. Returns when the ranges are done,
// the sink has had enough, or the monitor has stopped. An exception from a task goes to the
// monitor, and one from the sink is thrown.
void RunBlocks(const RunContext& context, std::span<const BlockRange> ranges,
               const BlockSink& sink);

// The sum of those blocks, or nothing if the monitor stopped them.
[[nodiscard]] std::optional<BlockTallies> SumOfBlocks(const RunContext& context,
                                                      std::span<const BlockRange> ranges);

}  // namespace regretta
