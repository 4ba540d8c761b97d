// Keeps a run's checkpoint: where it starts, when it is saved, and when it is finished.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "engine/api/run.h"
#include "engine/plan/plan.h"
#include "engine/schedule/pipeline.h"
#include "engine/store/checkpoint.h"
#include "engine/store/output.h"

namespace regretta {

class Checkpointer {
 public:
  // Resumes from the output if that holds this study. Throws InputError if it holds anything else.
  Checkpointer(const Plan& plan, const kernels::Kernel& kernel, const RunOptions& options,
               Output* output);

  [[nodiscard]] bool finished() const { return finished_; }

  // The blocks that are still to run.
  [[nodiscard]] BlockRange Remaining() const;
  // The same, up to the next point at which the precision is tested, and `most` blocks at the most.
  [[nodiscard]] BlockRange NextRound(std::int64_t most) const;

  // Adds the next block, or the next round of blocks, and saves if a checkpoint is due.
  void Add(Tallies& block);
  void Add(BlockTallies round, const BlockRange& range);

  // Call this on a timer, as blocks can finish far apart. Any thread may call it.
  // It leaves Add a little time to save first, since only there do all threads share the work.
  void SaveIfOverdue();

  // Saves, if there is anything new, and returns the results.
  Dataset Close();

  // For the progress bar, in trajectories. The second may be called from any thread.
  [[nodiscard]] double DoneAtStart() const { return done_at_start_; }
  [[nodiscard]] double Goal() const { return goal_; }

 private:
  void Resume();
  // Whether stored results were finished under the count and the precision that are asked for now.
  [[nodiscard]] bool AnswersRequest(const Dataset& results) const;
  [[nodiscard]] std::string ResumeNote(const Dataset& results) const;
  void Advance(std::int64_t end_block);
  // Decides whether the run is finished, and forecasts how many trajectories it needs.
  void UpdateGoal();
  void SaveAfter(Seconds interval);
  Dataset Save(bool last);

  const Plan& plan_;
  const RunOptions& options_;
  Output* output_;  // null: the results stay in memory
  std::recursive_mutex mutex_;
  Dataset design_;
  Contributors this_build_;
  Checkpoint checkpoint_;
  std::int64_t count_;
  bool finished_ = false;
  bool unsaved_ = false;
  std::optional<Dataset> unchanged_;  // the results of a file that needs no change
  Clock::time_point last_save_ = Clock::now();
  double done_at_start_ = 0;
  std::atomic<double> goal_ = 0;
};

}  // namespace regretta
