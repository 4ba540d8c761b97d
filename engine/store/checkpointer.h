// Keeps a run's checkpoint: what is left to do for each policy, and when it is saved.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "engine/store/checkpoint.h"
#include "engine/store/output.h"

namespace regretta {

// Any thread may call it.
class Checkpointer {
 public:
  using Interval = std::chrono::duration<double>;

  // What each policy is to reach: this count, or the precision if that comes first.
  struct Request {
    std::int64_t trajectories = 0;
    std::optional<double> relative_stderr;
  };

  // Without an output, the results stay in memory.
  Checkpointer(Request request, Checkpoint start, Contributors this_build, Output* output,
               Interval between_saves);

  // The blocks that are still to run, for each policy that is not finished.
  [[nodiscard]] std::vector<BlockRange> Remaining() const;
  // The same, until some policy has run `most` blocks, or up to each one's next test of precision.
  [[nodiscard]] std::vector<BlockRange> NextRound(std::int64_t most) const;
  // The trajectories that this shard has run of a policy, and a forecast of how many it needs.
  [[nodiscard]] std::pair<double, double> DoneAndGoal(int policy) const;

  // Notes that the next blocks of some policies are done, which `add` adds to the tallies, and
  // saves if a checkpoint is due. Returns those of the policies that are now finished.
  std::vector<int> Add(std::span<const BlockRange> done,
                       const std::function<void(BlockTallies&)>& add);
  [[nodiscard]] bool advanced() const { return advanced_; }

  // Call this on a timer, as blocks can finish far apart.
  // It leaves Add a little time to save first, since only there do all threads share the work.
  void SaveIfOverdue();

  // Saves, and returns the results. Nothing may be added after it.
  Dataset Close();

 private:
  struct Goal {
    std::int64_t count = 0;
    double forecast = 0;  // of the count that gives the precision
    bool finished = false;
  };

  [[nodiscard]] BlockRange Remaining(int policy) const;
  [[nodiscard]] bool Finished() const;
  void UpdateGoal(int policy);
  void SaveAfter(Interval interval);
  Dataset Save(bool last);

  Request request_;  // its count is raised to the file's if that is larger
  Checkpoint checkpoint_;
  Contributors this_build_;
  Output* output_;
  Interval between_saves_;
  mutable std::recursive_mutex mutex_;
  std::vector<Goal> goals_;  // by policy
  bool advanced_ = false;
  bool unsaved_ = false;
  std::chrono::steady_clock::time_point last_save_ = std::chrono::steady_clock::now();
};

}  // namespace regretta
