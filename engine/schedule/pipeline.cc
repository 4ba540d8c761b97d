#include "engine/schedule/pipeline.h"

#include <oneapi/tbb/parallel_pipeline.h>

#include <algorithm>

namespace regretta {
namespace {

// Passes that step through the same noise together, so that it is drawn once for all of them.
struct Group {
  std::vector<int> passes;
  double share = 0;  // of the study's cost
};

// A pass's result does not depend on its group, so groups may shrink to give every thread a task.
std::vector<Group> FormGroups(const Plan& plan, std::int64_t blocks, int threads) {
  std::vector<int> passes;
  double total_cost = 0;
  for (int p = 0; p < std::ssize(plan.passes); ++p) {
    if (!plan.passes[p].exact) passes.push_back(p);
    total_cost += plan.passes[p].cost;
  }
  std::stable_sort(passes.begin(), passes.end(),
                   [&](int a, int b) { return plan.passes[a].cost > plan.passes[b].cost; });

  // Large plants would push each other out of the cache, and their noise costs little anyway.
  const int states = plan.study.system.family.states();
  const std::int64_t cached = std::clamp(256 / (states * states), 1, 12);
  const std::int64_t tasks = std::ssize(passes) * std::min<std::int64_t>(blocks, 1 << 20);
  const std::int64_t size =
      threads == 1 ? cached : std::clamp<std::int64_t>(tasks / (4 * threads), 1, cached);

  std::vector<Group> groups;
  for (const int p : passes) {
    if (groups.empty() || std::ssize(groups.back().passes) == size) groups.emplace_back();
    groups.back().passes.push_back(p);
    groups.back().share += plan.passes[p].cost / total_cost;
  }
  return groups;
}

// Finished tasks queue for the merge, so a thread can run on while a slow block or a save delays
// it. Thinned blocks differ the most in length. A waiting cell holds up to about 20 KB.
std::size_t TasksForEachThread(const Plan& plan, const Group& group, const Blocks& blocks) {
  constexpr std::size_t kMaxWaitingCells = 4096;
  const std::size_t cells = group.passes.size() * plan.truths.front().horizons.size();
  return std::clamp<std::size_t>(kMaxWaitingCells / cells, 2, blocks.lead > 0 ? 256 : 32);
}

// One group over one block, on its way through the pipeline.
struct Token {
  std::int64_t block = 0;
  std::size_t group = 0;
  std::optional<Tallies> tallies;
};

// Puts each block together from its groups. Once a task was stopped, no later block reaches the
// sink.
class Assembler {
 public:
  Assembler(const Plan& plan, const std::vector<Group>& groups, const BlockSink& sink)
      : groups_(groups), sink_(sink), block_(plan.passes.size()) {}

  // Returns whether more is wanted. The token gets the tallies of the block before in exchange.
  bool Take(Token& token) {
    accepting_ = accepting_ && token.tallies;
    if (!accepting_) return false;
    const std::vector<int>& passes = groups_[token.group].passes;
    for (std::size_t k = 0; k < passes.size(); ++k)
      std::swap(block_[passes[k]], (*token.tallies)[k]);
    if (token.group + 1 == groups_.size()) accepting_ = sink_(token.block, block_);
    return accepting_;
  }

 private:
  const std::vector<Group>& groups_;
  const BlockSink& sink_;
  Tallies block_;
  bool accepting_ = true;
};

}  // namespace

void RunBlocks(const Plan& plan, const kernels::Kernel& kernel, const BlockRange& range,
               int threads, RunMonitor& monitor, const BlockSink& sink) {
  const std::vector<Group> groups = FormGroups(plan, range.size(), threads);
  if (groups.empty()) return;
  Assembler assembler(plan, groups, sink);

  Token next{range.first, 0, {}};
  const auto issue = [&](tbb::flow_control& control) {
    if (next.block >= range.end || monitor.stopped()) control.stop();
    Token token = next;
    next = token.group + 1 < groups.size() ? Token{token.block, token.group + 1, {}}
                                           : Token{token.block + range.stride, 0, {}};
    return token;
  };
  const auto simulate = [&](Token token) {
    const Group& group = groups[token.group];
    const std::int64_t first = range.blocks.First(token.block);
    const std::int64_t end = std::min(range.blocks.First(token.block + 1), range.count);
    try {
      token.tallies = RunTask(plan, kernel, {group.passes, first, end, group.share}, monitor);
    } catch (...) {
      monitor.Fail();  // the finished blocks before this one are still merged
    }
    return token;
  };
  const auto merge = [&](Token token) {
    try {
      if (!assembler.Take(token)) monitor.Stop();
    } catch (...) {
      monitor.Stop();  // or the exception would wait for the long trajectories of other tasks
      throw;
    }
    return token;
  };
  // Freeing tallies costs nearly as much as merging them, so it is kept out of the serial stage.
  const auto release = [](Token token) { token.tallies.reset(); };

  using tbb::filter_mode;
  tbb::parallel_pipeline(threads * TasksForEachThread(plan, groups.front(), range.blocks),
                         tbb::make_filter<void, Token>(filter_mode::serial_in_order, issue) &
                             tbb::make_filter<Token, Token>(filter_mode::parallel, simulate) &
                             tbb::make_filter<Token, Token>(filter_mode::serial_in_order, merge) &
                             tbb::make_filter<Token, void>(filter_mode::parallel, release));
}

}  // namespace regretta
