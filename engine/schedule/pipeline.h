// Blocks go out in order, run on all cores, and come back in order. So the bits are the same at any
// thread count, and a stop leaves an exact prefix of the blocks.
#pragma once

#include <functional>

#include "engine/schedule/task.h"

namespace regretta {

// The blocks first, first + stride, ... below `end`, cut off at trajectory `count`.
struct BlockRange {
  Blocks blocks;
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t stride = 1;
  std::int64_t count = 0;

  [[nodiscard]] std::int64_t size() const {
    return end > first ? (end - first - 1) / stride + 1 : 0;
  }
};

// Receives a block's tally of every pass, one block at a time, and may move tallies out of the
// list. It returns whether to go on.
using BlockSink = std::function<bool(std::int64_t block, Tallies& tallies)>;

// Runs within RunOnThreads. Returns when the range is done, the sink has had enough, or the monitor
// has stopped. An exception from a task goes to the monitor, and one from the sink is thrown.
void RunBlocks(const Plan& plan, const kernels::Kernel& kernel, const BlockRange& range,
               int threads, RunMonitor& monitor, const BlockSink& sink);

}  // namespace regretta
