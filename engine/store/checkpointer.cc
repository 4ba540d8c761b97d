#include "engine/store/checkpointer.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace regretta {
namespace {

constexpr std::int64_t kMinTrajectoriesForPrecision = 1024;

// The precision is tested 16 times in each doubling of the count, as far as the blocks allow.
std::int64_t NextTest(const Blocks& blocks, std::int64_t blocks_done) {
  const std::int64_t done = blocks.First(blocks_done);
  const std::int64_t spacing = std::bit_floor(std::max<std::uint64_t>(done / 16, 1));
  return blocks.Covering(std::max((done / spacing + 1) * spacing, kMinTrajectoriesForPrecision));
}

double LargestRelativeError(std::span<const PassTally> tallies) {
  double worst = 0;
  for (const PassTally& pass : tallies) {
    for (const CellTally& cell : pass.cells) worst = std::max(worst, cell.Loss().RelativeError());
  }
  return worst;
}

}  // namespace

Checkpointer::Checkpointer(Request request, Checkpoint start, Contributors this_build,
                           Output* output, Interval between_saves)
    : request_(request),
      checkpoint_(std::move(start)),
      this_build_(std::move(this_build)),
      output_(output),
      between_saves_(between_saves) {
  for (int policy = 0; const PolicyProgress& progress : checkpoint_.progress) {
    // Block 0 gives the exact answers, whatever the count.
    std::int64_t count = kernels::kLanes;
    if (!std::ranges::all_of(checkpoint_.Of(policy, checkpoint_.facts.passes), &PassFacts::exact)) {
      count = std::max(request.trajectories, progress.reached);
      request_.trajectories = std::max(request_.trajectories, count);
    }
    goals_.push_back({count, static_cast<double>(count)});
    UpdateGoal(policy++);
  }
}

BlockRange Checkpointer::Remaining(int policy) const {
  const PolicyProgress& progress = checkpoint_.progress[policy];
  const std::int64_t count = goals_[policy].count;
  const std::int64_t end = checkpoint_.shard.Turns(progress.blocks.Covering(count));
  return {policy, progress.blocks, checkpoint_.shard, count, progress.whole_blocks, end};
}

std::vector<BlockRange> Checkpointer::Remaining() const {
  const std::scoped_lock lock(mutex_);
  std::vector<BlockRange> ranges;
  for (int policy = 0; policy < std::ssize(goals_); ++policy) {
    if (!goals_[policy].finished) ranges.push_back(Remaining(policy));
  }
  return ranges;
}

std::vector<BlockRange> Checkpointer::NextRound(std::int64_t most) const {
  std::vector<BlockRange> round = Remaining();
  std::int64_t limit = std::numeric_limits<std::int64_t>::max();  // a trajectory
  for (const BlockRange& range : round) {
    if (most < range.size()) limit = std::min(limit, range.At(range.first + most).first);
  }
  for (BlockRange& range : round) {
    range.end =
        std::min(range.end, range.shard.Turns(range.blocks.Covering(std::min(limit, range.count))));
    if (request_.relative_stderr) {
      range.end = std::min(range.end, NextTest(range.blocks, range.first));
    }
  }
  std::erase_if(round, [](const BlockRange& range) { return range.size() == 0; });
  return round;
}

std::pair<double, double> Checkpointer::DoneAndGoal(int policy) const {
  const std::scoped_lock lock(mutex_);
  const auto shards = static_cast<double>(checkpoint_.shard.count);
  return {static_cast<double>(checkpoint_.progress[policy].reached) / shards,
          goals_[policy].forecast / shards};
}

std::vector<int> Checkpointer::Add(std::span<const BlockRange> done,
                                   const std::function<void(BlockTallies&)>& add) {
  const std::scoped_lock lock(mutex_);
  for (const BlockRange& range : done) {
    for (PassTally& tail : checkpoint_.Of(range.policy, checkpoint_.tallies.tail)) tail = {};
  }
  add(checkpoint_.tallies);
  std::vector<int> finished;
  for (const BlockRange& range : done) {
    const Block last = range.At(range.end - 1);
    PolicyProgress& progress = checkpoint_.progress[range.policy];
    progress.whole_blocks = range.end - (last.partial() ? 1 : 0);
    progress.reached = last.cut;
    UpdateGoal(range.policy);
    if (goals_[range.policy].finished) finished.push_back(range.policy);
  }
  checkpoint_.contributors.Merge(this_build_);
  advanced_ = unsaved_ = true;
  SaveAfter(between_saves_);
  return finished;
}

// Each policy stops at its own precision, so that no other has a say in its count.
void Checkpointer::UpdateGoal(int policy) {
  auto& [blocks, whole_blocks, reached] = checkpoint_.progress[policy];
  Goal& goal = goals_[policy];
  if (reached >= goal.count || Remaining(policy).size() == 0) {
    goal.finished = true;
    reached = goal.count;
    return;
  }
  const std::optional<double>& wanted = request_.relative_stderr;
  if (!wanted || whole_blocks == 0 || NextTest(blocks, whole_blocks - 1) != whole_blocks) return;
  const double excess =
      LargestRelativeError(checkpoint_.Of(policy, checkpoint_.tallies.whole)) / *wanted;
  const auto done = static_cast<double>(blocks.First(whole_blocks));
  goal.finished = excess <= 1;
  goal.forecast = std::clamp(done * excess * excess, done, static_cast<double>(goal.count));
}

bool Checkpointer::Finished() const { return std::ranges::all_of(goals_, &Goal::finished); }

void Checkpointer::SaveIfOverdue() { SaveAfter(1.1 * between_saves_); }

void Checkpointer::SaveAfter(Interval interval) {
  const std::scoped_lock lock(mutex_);
  const bool due = std::chrono::steady_clock::now() - last_save_ >= interval;
  if (output_ != nullptr && unsaved_ && due && !Finished()) Save(/*last=*/false);
}

Dataset Checkpointer::Save(bool last) {
  checkpoint_.results.attributes["complete"] = std::int64_t{Finished() ? 1 : 0};
  checkpoint_.results.attributes["trajectories_requested"] = request_.trajectories;
  ResultsFile file{{}, output_ != nullptr ? BytesOf(checkpoint_) : ""};
  if (last) checkpoint_.tallies.JoinTail();
  file.results = ResultsOf(checkpoint_);
  if (last) checkpoint_.tallies = BlockTallies();  // to make room for the file's bytes
  if (output_ != nullptr && last) output_->Save(file);
  if (output_ != nullptr && !last) output_->TrySave(file);
  last_save_ = std::chrono::steady_clock::now();
  unsaved_ = false;
  return std::move(file.results);
}

Dataset Checkpointer::Close() { return Save(/*last=*/true); }

}  // namespace regretta
