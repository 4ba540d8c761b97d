// The state from which a run resumes, and from which every statistic is derived.
#pragma once

#include <set>
#include <string>

#include "engine/plan/blocks.h"
#include "engine/stats/facts.h"
#include "engine/stats/tally.h"
#include "engine/store/results_file.h"

namespace regretta {

// The builds that simulated a file's trajectories.
struct Contributors {
  std::set<std::string> commits;
  std::set<std::string> simd_targets;

  void Merge(const Contributors& other) {
    commits.insert(other.commits.begin(), other.commits.end());
    simd_targets.insert(other.simd_targets.begin(), other.simd_targets.end());
  }
};

struct Checkpoint {
  Blocks blocks;
  Shard shard;
  std::int64_t next_block = 0;  // the shard's first block that is not whole yet
  std::int64_t reached = 0;     // the shard has tallied all of its trajectories below this index
  PlanFacts facts;
  BlockTallies tallies;
  // The tallies that some of the trajectories lack, as an earlier version ran those.
  std::set<std::string> absent_tallies;
  // How the policies behaved on a short stretch: see ProbePolicies. Format 1 has no such record.
  std::vector<double> probe;
  Contributors contributors;
};

// Throws InputError if the file's tallies do not fit its results.
[[nodiscard]] Checkpoint CheckpointOf(const ResultsFile& file, const std::string& name);

// The part of a file that CheckpointOf reads back. Its results are empty.
[[nodiscard]] ResultsFile FileOf(const Checkpoint& checkpoint);

// Every result of a checkpoint whose tail has been joined. `results` holds at least what
// DescribePlan gives, and the attributes `complete` and `trajectories_requested`.
[[nodiscard]] Dataset ResultsOf(const Checkpoint& checkpoint, Dataset results);

// The policies whose behaviour differs between two checkpoints of one study, by index. Both must
// have a probe.
[[nodiscard]] std::vector<std::size_t> ChangedPolicies(const Checkpoint& a, const Checkpoint& b);

// Whether their passes, horizons and epochs are the same, so that their tallies can be merged.
[[nodiscard]] bool SamePasses(const PlanFacts& a, const PlanFacts& b);

}  // namespace regretta
