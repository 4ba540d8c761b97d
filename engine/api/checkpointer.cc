#include "engine/api/checkpointer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "engine/api/resume.h"
#include "engine/describe/design.h"
#include "engine/stats/warnings.h"
#include "engine/store/version.h"

namespace regretta {
namespace {

constexpr std::int64_t kMinTrajectoriesForPrecision = 1024;  // trajectories

// The precision is tested 16 times in each doubling of the count, so a run overshoots by 6% at
// most.
std::int64_t NextTest(const Blocks& blocks, std::int64_t blocks_done) {
  const std::int64_t done = blocks.First(blocks_done);
  const auto spacing = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(done / 16 | 1));
  return blocks.Covering((done / spacing + 1) * spacing);
}

double LargestRelativeError(const Tallies& tallies) {
  double worst = 0;
  for (const PassTally& pass : tallies) {
    for (const CellTally& cell : pass.cells) worst = std::max(worst, cell.Loss().RelativeError());
  }
  return worst;
}

}  // namespace

Checkpointer::Checkpointer(const Plan& plan, const kernels::Kernel& kernel,
                           const RunOptions& options, Output* output)
    : plan_(plan),
      options_(options),
      output_(output),
      design_(DescribePlan(plan)),
      this_build_{{std::string(Commit())}, {std::string(kernel.target)}},
      count_(plan.study.sampling.trajectories) {
  checkpoint_.blocks = plan.blocks;
  checkpoint_.shard = options.shard;
  checkpoint_.next_block = options.shard.index;
  checkpoint_.facts = FactsOf(plan);
  if (output_ != nullptr) checkpoint_.probe = ProbePolicies(plan, kernel);
  if (output_ != nullptr && output_->occupied() && !options.force) {
    Resume();
  } else {
    checkpoint_.tallies.whole = ExactTallies(plan, kernel);
    checkpoint_.contributors = this_build_;
    UpdateGoal();
  }
  done_at_start_ = static_cast<double>(
                       checkpoint_.blocks.First(checkpoint_.next_block - checkpoint_.shard.index)) /
                   static_cast<double>(checkpoint_.shard.count);
}

void Checkpointer::Resume() {
  auto [results, earlier] =
      ReadEarlierRun(plan_.study, options_, design_.Get("settings"), checkpoint_);
  const Checkpoint fresh = std::exchange(checkpoint_, std::move(earlier));
  count_ = std::max(count_, checkpoint_.reached);
  UpdateGoal();
  if (!finished_) RequireExtendable(options_, checkpoint_, fresh.facts);
  const std::string note = ResumeNote(results);
  if (finished_ && AnswersRequest(results)) {
    unchanged_ = std::move(results);
  } else {
    output_->Extend();
  }
  if (options_.on_note) options_.on_note(fmt::format("{} {}", options_.output.string(), note));
}

bool Checkpointer::AnswersRequest(const Dataset& results) const {
  const double precision = results.Get<double>("relative_stderr");
  const std::optional<double>& wanted = plan_.study.sampling.relative_stderr;
  return results.Get<std::int64_t>("complete") != 0 &&
         results.Get<std::int64_t>("trajectories_requested") >= count_ &&
         (wanted ? *wanted == precision : std::isnan(precision));
}

std::string Checkpointer::ResumeNote(const Dataset& results) const {
  if (!finished_) {
    return fmt::format("holds this study up to trajectory {}, so the run carries on from there.",
                       checkpoint_.reached);
  }
  const std::optional<double>& wanted = plan_.study.sampling.relative_stderr;
  if (wanted && LargestRelativeError(results) > *wanted) {
    return fmt::format(
        "already holds all {} trajectories that the study allows, and they miss the precision of "
        "relative_stderr = {:g}.",
        count_, *wanted);
  }
  return "already holds this study, so nothing is left to run.";
}

BlockRange Checkpointer::Remaining() const {
  return {checkpoint_.blocks, checkpoint_.next_block, checkpoint_.blocks.Covering(count_),
          checkpoint_.shard.count, count_};
}

BlockRange Checkpointer::NextRound(std::int64_t most) const {
  BlockRange round = Remaining();
  if (most < round.size()) round.end = round.first + most * round.stride;
  if (plan_.study.sampling.relative_stderr)
    round.end = std::min(round.end, NextTest(round.blocks, round.first));
  return round;
}

void Checkpointer::Add(Tallies& block) {
  const std::scoped_lock lock(mutex_);
  checkpoint_.tallies.tail.clear();
  checkpoint_.tallies.Add(block, checkpoint_.blocks.First(checkpoint_.next_block + 1) > count_);
  Advance(checkpoint_.next_block + 1);
}

void Checkpointer::Add(BlockTallies round, const BlockRange& range) {
  const std::scoped_lock lock(mutex_);
  checkpoint_.tallies.tail.clear();
  checkpoint_.tallies.Merge(std::move(round));
  Advance(range.first + (range.size() - 1) * range.stride + 1);
}

void Checkpointer::Advance(std::int64_t end_block) {
  checkpoint_.reached = std::min(checkpoint_.blocks.First(end_block), count_);
  checkpoint_.next_block =
      end_block - 1 + (checkpoint_.tallies.tail.empty() ? checkpoint_.shard.count : 0);
  checkpoint_.contributors.Merge(this_build_);
  UpdateGoal();
  unsaved_ = true;
  SaveAfter(options_.checkpoint_every);
}

void Checkpointer::SaveIfOverdue() { SaveAfter(1.1 * options_.checkpoint_every); }

void Checkpointer::SaveAfter(Seconds interval) {
  const std::scoped_lock lock(mutex_);
  const bool due = Clock::now() - last_save_ >= interval;
  if (output_ != nullptr && unsaved_ && due && !finished_) Save(false);
}

void Checkpointer::UpdateGoal() {
  const std::optional<double>& wanted = plan_.study.sampling.relative_stderr;
  if (goal_ == 0) {
    goal_ = static_cast<double>(count_) / static_cast<double>(checkpoint_.shard.count);
  }
  if (checkpoint_.reached >= count_ || Remaining().size() == 0 ||
      std::ranges::all_of(checkpoint_.facts.passes, &PassFacts::exact)) {
    finished_ = true;
    checkpoint_.reached = count_;
    return;
  }
  const std::int64_t done = checkpoint_.blocks.First(checkpoint_.next_block);
  if (!wanted || done < kMinTrajectoriesForPrecision ||
      NextTest(checkpoint_.blocks, checkpoint_.next_block - 1) != checkpoint_.next_block)
    return;
  const double excess = LargestRelativeError(checkpoint_.tallies.whole) / *wanted;
  finished_ = excess <= 1;
  goal_ = std::min(static_cast<double>(done) * excess * excess, static_cast<double>(count_));
}

Dataset Checkpointer::Save(bool last) {
  design_.attributes["complete"] = std::int64_t{finished_ ? 1 : 0};
  design_.attributes["trajectories_requested"] = count_;
  ResultsFile file = output_ != nullptr ? FileOf(checkpoint_) : ResultsFile();
  checkpoint_.tallies.JoinTail();  // only the last save of a run has a tail
  file.results = ResultsOf(checkpoint_, design_);
  if (output_ != nullptr && last) output_->Save(file);
  if (output_ != nullptr && !last) output_->TrySave(file);
  last_save_ = Clock::now();
  unsaved_ = false;
  return std::move(file.results);
}

Dataset Checkpointer::Close() { return unchanged_ ? *std::move(unchanged_) : Save(true); }

}  // namespace regretta
