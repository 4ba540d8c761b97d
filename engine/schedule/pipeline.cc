#include "engine/schedule/pipeline.h"

#include <oneapi/tbb/parallel_pipeline.h>

#include <algorithm>
#include <memory>

namespace regretta {
namespace {

// Passes that step through the same noise together, so that it is drawn once for all of them.
using Group = std::vector<int>;

// One block, for all the policies that have it next.
struct Step {
  Block block;
  std::vector<BlockRange> ranges;  // each of this block alone
  std::vector<Group> groups;
};

// An exact pass has its answer from block 0.
std::vector<int> PassesToRun(const Plan& plan, const BlockRange& range) {
  std::vector<int> passes;
  for (int p = range.policy * std::ssize(plan.truths);
       const Pass& pass : plan.PassesOf(range.policy)) {
    if (range.first == 0 || !pass.exact) passes.push_back(p);
    ++p;
  }
  return passes;
}

// Large plants would push each other out of the cache, and their noise costs little anyway.
std::int64_t LargestGroup(const Plan& plan) {
  const int states = plan.study.system.family.states();
  return std::clamp(256 / (states * states), 1, 12);
}

// A pass's result does not depend on its group, so groups may shrink to give every thread a task.
// `blocks` is how many of them these policies have in all.
std::vector<Group> FormGroups(const Plan& plan, std::span<const BlockRange> ranges,
                              std::int64_t blocks, int threads) {
  std::vector<int> exact, custom, sharing;
  for (const BlockRange& range : ranges) {
    for (const int p : PassesToRun(plan, range)) {
      const Pass& pass = plan.passes[p];
      (pass.exact ? exact : plan.PolicyOf(pass).is_custom() ? custom : sharing).push_back(p);
    }
  }
  // Exact answers take no time, so they wait for no trajectory.
  std::vector<Group> groups;
  for (const std::vector<int>* alone : {&exact, &custom}) {
    for (const int p : *alone) groups.push_back({p});
  }

  std::ranges::sort(sharing, {}, [&](int p) { return std::pair(-plan.passes[p].cost, p); });
  const std::int64_t most = LargestGroup(plan);
  const std::int64_t tasks = std::ssize(sharing) * std::min<std::int64_t>(blocks, 1 << 20);
  const std::int64_t size =
      threads == 1 ? most : std::clamp<std::int64_t>(tasks / (4 * threads), 1, most);
  for (std::int64_t k = 0; k < std::ssize(sharing); ++k) {
    if (k % size == 0) groups.emplace_back();
    groups.back().push_back(sharing[k]);
  }
  return groups;
}

// Finished tasks queue for the merge, so a thread can run on while a slow block or a save delays
// it. Thinned blocks differ the most in length. A waiting cell holds up to about 20 KB.
std::size_t TasksForEachThread(const Plan& plan, std::span<const BlockRange> ranges) {
  constexpr std::size_t kMaxWaitingCells = 4096;
  const std::size_t group =
      std::min<std::size_t>(LargestGroup(plan), ranges.size() * plan.truths.size());
  const std::size_t cells = group * plan.truths.front().horizons.size();
  const bool thinned = std::ranges::any_of(ranges, [](auto& one) { return one.blocks.lead > 0; });
  return std::clamp<std::size_t>(kMaxWaitingCells / cells, 2, thinned ? 256 : 32);
}

// One group of one step, on its way through the pipeline.
struct Token {
  std::shared_ptr<const Step> step;
  std::size_t group = 0;
  std::optional<Tallies> tallies;
};

// For each policy, whether it takes no more blocks.
using Closed = std::vector<std::atomic<bool>>;

// Hands out the tasks, always of the earliest block that any policy has yet to run.
class Dispatcher {
 public:
  Dispatcher(const Plan& plan, std::span<const BlockRange> ranges, int threads,
             const Closed& closed)
      : plan_(plan), threads_(threads), closed_(closed) {
    for (const BlockRange& range : ranges)
      queues_.push_back({range, range.At(range.first), range.size()});
  }

  // It has no step once all are handed out.
  Token Next() {
    if (!step_ || ++group_ == step_->groups.size()) {
      step_ = NextStep();
      group_ = 0;
    }
    return {step_, group_, {}};
  }

 private:
  struct Queue {
    BlockRange rest;
    Block next;
    std::int64_t blocks;  // at the start
  };

  std::shared_ptr<const Step> NextStep() {
    std::erase_if(queues_, [&](const Queue& queue) {
      return queue.rest.first >= queue.rest.end || closed_[queue.rest.policy];
    });
    if (queues_.empty()) return nullptr;
    Step step{std::ranges::min_element(queues_, {}, &Queue::next)->next, {}, {}};
    std::int64_t most_blocks = 0;
    for (auto& [rest, next, blocks] : queues_) {
      if (next != step.block) continue;
      BlockRange& this_block = step.ranges.emplace_back(rest);
      this_block.end = rest.first + 1;
      rest.first += rest.stride;
      next = rest.At(rest.first);
      most_blocks = std::max(most_blocks, blocks);
    }
    step.groups = FormGroups(plan_, step.ranges, most_blocks, threads_);
    return std::make_shared<const Step>(std::move(step));
  }

  const Plan& plan_;
  int threads_;
  const Closed& closed_;
  std::vector<Queue> queues_;
  std::shared_ptr<const Step> step_;
  std::size_t group_ = 0;
};

// Puts each step together from its groups. Once a task was stopped, no later block of its policies
// reaches the sink.
class Assembler {
 public:
  Assembler(const Plan& plan, const BlockSink& sink, Closed& closed)
      : plan_(plan),
        sink_(sink),
        closed_(closed),
        arrived_(closed.size()),
        tallies_(plan.passes.size()) {}

  // The token gets the tallies of the block before in exchange.
  void Take(Token& token) {
    step_ = token.step;
    const Group& passes = step_->groups[token.group];
    for (std::size_t k = 0; token.tallies && k < passes.size(); ++k) {
      std::swap(tallies_[passes[k]], (*token.tallies)[k]);
      ++arrived_[plan_.passes[passes[k]].policy];
    }
    if (token.group + 1 == step_->groups.size()) Deliver();
  }

  // Passes on the step under way, for those policies that have all of it.
  void Deliver() {
    if (!step_) return;
    std::vector<BlockRange> done;
    std::vector<int> finished;  // their passes
    for (const BlockRange& range : step_->ranges) {
      const std::vector<int> passes = PassesToRun(plan_, range);
      if (std::exchange(arrived_[range.policy], 0) < passes.size()) closed_[range.policy] = true;
      if (closed_[range.policy]) continue;
      done.push_back(range);
      finished.insert(finished.end(), passes.begin(), passes.end());
      if (range.first == 0 && range.shard.index > 0) KeepFirstLossesAlone(passes);
    }
    const bool partial = std::exchange(step_, nullptr)->block.partial();
    if (done.empty()) return;
    const auto add = [&](BlockTallies& sum) { sum.Add(tallies_, finished, partial); };
    for (const int policy : sink_(done, add)) {
      closed_[policy] = true;
      ++satisfied_;
    }
  }

  // How many policies need no more blocks, by the sink's word.
  [[nodiscard]] std::size_t satisfied() const { return satisfied_; }

 private:
  // Block 0 counts in shard 0 alone, but every shard shows the exact answers.
  void KeepFirstLossesAlone(std::span<const int> passes) {
    for (const int p : passes) {
      if (plan_.passes[p].exact) continue;
      PassTally& tally = tallies_[p];
      tally.first_losses = std::exchange(tally, {}).first_losses;
    }
  }

  const Plan& plan_;
  const BlockSink& sink_;
  Closed& closed_;
  std::vector<std::size_t> arrived_;  // passes of each policy
  std::shared_ptr<const Step> step_;
  Tallies tallies_;  // of that step, by the plan's passes
  std::size_t satisfied_ = 0;
};

}  // namespace

void RunBlocks(const RunContext& context, std::span<const BlockRange> ranges,
               const BlockSink& sink) {
  const Plan& plan = context.plan;
  RunMonitor& monitor = context.monitor;
  if (ranges.empty()) return;
  Closed closed(plan.study.policies.size());
  Dispatcher dispatcher(plan, ranges, context.threads, closed);
  Assembler assembler(plan, sink, closed);

  const auto issue = [&](tbb::flow_control& control) {
    Token token = dispatcher.Next();
    // Even a run that is stopped at once gives its exact answers.
    const auto is_exact = [&] { return plan.passes[token.step->groups[token.group][0]].exact; };
    if (!token.step || (monitor.stopped() && !is_exact())) control.stop();
    return token;
  };
  const auto simulate = [&](Token token) {
    try {
      token.tallies = RunTask(context, token.step->groups[token.group], token.step->block);
    } catch (...) {
      monitor.Fail();  // the finished blocks before this one are still merged
    }
    return token;
  };
  const auto merge = [&](Token token) {
    try {
      assembler.Take(token);
    } catch (...) {
      monitor.Stop();  // or the exception would wait for the long trajectories of other tasks
      throw;
    }
    if (assembler.satisfied() == ranges.size()) monitor.Stop();
    return token;
  };
  // Freeing tallies costs nearly as much as merging them, so it is kept out of the serial stage.
  const auto release = [](Token token) { token.tallies.reset(); };

  using tbb::filter_mode;
  tbb::parallel_pipeline(context.threads * TasksForEachThread(plan, ranges),
                         tbb::make_filter<void, Token>(filter_mode::serial_in_order, issue) &
                             tbb::make_filter<Token, Token>(filter_mode::parallel, simulate) &
                             tbb::make_filter<Token, Token>(filter_mode::serial_in_order, merge) &
                             tbb::make_filter<Token, void>(filter_mode::parallel, release));
  assembler.Deliver();
}

std::optional<BlockTallies> SumOfBlocks(const RunContext& context,
                                        std::span<const BlockRange> ranges) {
  BlockTallies sum(context.plan.passes.size());
  RunBlocks(context, ranges, [&](std::span<const BlockRange> /*done*/, const auto& add) {
    add(sum);
    return std::vector<int>();
  });
  if (context.monitor.stopped()) return std::nullopt;
  return sum;
}

}  // namespace regretta
