// What a run takes over from the file that its output holds.
#pragma once

#include "engine/api/run.h"
#include "engine/schedule/task.h"
#include "engine/store/checkpoint.h"
#include "engine/store/output.h"

namespace regretta {

struct Resumption {
  Dataset results;  // the file's
  // The names of the study's policies that the file lacks, or that are run again.
  std::vector<std::string> new_policies;
  std::vector<std::string> dropped_policies;
};

// Moves the work on every unchanged policy from the output into `checkpoint`, which must be empty.
// A policy is unchanged if its settings and its fingerprint are, and if block 0, run again, gives
// the same losses. Nothing is returned if the monitor stops that replay.
//
// Throws InputError, with the reason and what to do, if the file holds another study or shard, or
// work that would be lost without `options.replace`.
[[nodiscard]] std::optional<Resumption> Resume(const RunContext& context, const RunOptions& options,
                                               Output& output, Checkpoint& checkpoint);

// The sentence that follows the file's name, such as "already holds this study".
[[nodiscard]] std::string ResumeNote(const Sampling& sampling, const Resumption& resumption,
                                     std::span<const BlockRange> remaining);

}  // namespace regretta
