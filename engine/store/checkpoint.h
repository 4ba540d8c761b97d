// The state from which a run resumes, and from which every statistic is derived.
#pragma once

#include <map>
#include <set>
#include <span>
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

// How far a shard has come with one policy.
struct PolicyProgress {
  Blocks blocks;
  std::int64_t whole_blocks = 0;  // the turns that it has finished
  std::int64_t reached = 0;       // it has tallied all of its trajectories below this index
};

struct Checkpoint {
  // At least what DescribePlan gives. One that is read from a file has all of that file's results.
  Dataset results;
  Shard shard;
  std::vector<PolicyProgress> progress;  // by policy
  PlanFacts facts;
  BlockTallies tallies;
  // The tallies that some of the trajectories lack, as an earlier version ran those.
  std::set<std::string> absent_tallies;
  Contributors contributors;
  std::vector<double> probe = {};  // the losses by which format 2 tells a changed policy

  // A policy's part of a list that goes by pass.
  [[nodiscard]] auto Of(std::size_t policy, auto& by_pass) const {
    const std::size_t passes = facts.passes.size() / progress.size();
    return std::span(by_pass).subspan(policy * passes, passes);
  }
  // Formats 1 and 2 kept none, and nor does a merge of their shards.
  [[nodiscard]] bool HasFirstLosses() const { return !absent_tallies.contains(kFirstLossesName); }
  // The places of the policies, by name.
  [[nodiscard]] std::map<std::string, std::size_t> Places() const;
  // Adds the tallies of the other's policy `from` to the policy `to`, and takes its progress.
  void Absorb(std::size_t to, Checkpoint& other, std::size_t from);
};

// Throws InputError if the file's tallies do not fit its results.
[[nodiscard]] Checkpoint CheckpointOf(ResultsFile file, const std::string& name);

// The two parts of a ResultsFile. The results need the attributes `complete` and
// `trajectories_requested`, and copy the tallies unless their tail has been joined.
[[nodiscard]] Dataset ResultsOf(const Checkpoint& checkpoint);
[[nodiscard]] std::string BytesOf(const Checkpoint& checkpoint);

// These compare the policy i of `a` with the policy j of `b`.
//
// Whether their passes, horizons and epochs are the same, so that their tallies can be merged.
[[nodiscard]] bool SamePasses(const Checkpoint& a, std::size_t i, const Checkpoint& b,
                              std::size_t j);
// Whether block 0 gave them the same losses, in every pass and at every horizon.
[[nodiscard]] bool SameFirstLosses(const Checkpoint& a, std::size_t i, const Checkpoint& b,
                                   std::size_t j);

// Whether two lists of losses differ by no more than the builds of `a` and `b` would explain.
[[nodiscard]] bool SameLosses(const Checkpoint& a, std::span<const double> in_a,
                              const Checkpoint& b, std::span<const double> in_b);

}  // namespace regretta
