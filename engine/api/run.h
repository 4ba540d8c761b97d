// Running a study, and reading what it found. docs/library.md has examples.
#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "engine/plan/blocks.h"
#include "engine/schedule/team.h"
#include "engine/stats/dataset.h"
#include "engine/study/read.h"

namespace regretta {

inline constexpr int kMaxThreads = 4096;

struct Progress {
  double done = 0;   // trajectories of the unfinished policies, with those of earlier runs
  double total = 0;  // with relative_stderr, a forecast
  std::optional<double> seconds_left;
  // Not empty while planning: what is being planned. `done` is then a share, and `total` is 1.
  std::string stage;
};

struct RunOptions {
  // The results file, which is also the checkpoint. Empty: the results are only returned.
  std::filesystem::path output;
  // Start afresh and replace whatever is there. Otherwise a file of the same study is resumed, and
  // gains the policies that it lacks. Any other file is refused.
  bool force = false;
  // Rerun the file's policies that have changed, and drop those that are gone. Without this, they
  // are refused.
  bool replace = false;

  int threads = 0;  // 0: all cores. At most 64 are started, or 4 for each core if that is more.
  // "avx512", "avx2", "neon" or "scalar". Empty: the fastest that the machine has.
  std::string simd;
  Shard shard;
  Team* team = nullptr;

  std::optional<std::chrono::duration<double>> time_limit;
  const std::atomic<bool>* interrupt = nullptr;  // the run stops soon after this turns true
  std::chrono::duration<double> checkpoint_every = std::chrono::minutes(1);

  std::function<void()> on_start;  // planning is over
  // Gets the plan's warnings before the simulation, and those about the results after it.
  std::function<void(const std::string&)> on_warning;
  std::function<void(const std::string&)> on_note;  // such as that a file is being resumed
  // Called a few times a second, from any one thread at a time.
  std::function<void(const Progress&)> on_progress;
};

// The results, with the attribute `complete` at 0 if the run was stopped early. A run that is
// stopped while it plans, or checks its output's policies, writes nothing, and returns that
// attribute alone.
//
// Throws InputError before anything is computed or written, and std::runtime_error if a save fails
// or the threads cannot be started. An exception from a custom policy or from `on_progress` comes
// out unchanged, after the finished blocks have been saved.
Dataset Run(const Study& study, const RunOptions& options = {});

// The same, for a study that may fail to load. In a team, the coordinator calls `load` before the
// others do, so bad input is reported once.
Dataset Run(const std::function<CheckedStudy()>& load, const RunOptions& options);

// Throws InputError if the output is the study file.
void RequireOtherFile(const std::filesystem::path& study, const std::filesystem::path& output);

// Throws InputError for a file that is missing, foreign, damaged or newer.
[[nodiscard]] Dataset ReadResults(const std::filesystem::path& path);

// Adds up all the shards of a study, given in any order, and writes the whole to `output`. Throws
// InputError for gaps, repeats, different studies, or an existing output without `force`.
Dataset MergeShards(std::span<const std::filesystem::path> shards,
                    const std::filesystem::path& output, bool force = false);

}  // namespace regretta
