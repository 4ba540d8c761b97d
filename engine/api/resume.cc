#include "engine/api/resume.h"

#include <fmt/format.h>

#include <map>

#include "engine/describe/identity.h"
#include "engine/joined.h"
#include "engine/schedule/pipeline.h"
#include "engine/stats/warnings.h"

namespace regretta {
namespace {

// --force is advised only where the file is known not to hold what the user asks for.
constexpr std::string_view kOrForce = ", or replace it with --force (force=True in Python)";

InputError Refusal(std::string_view cause, std::string_view other_way = "") {
  return InputError(
      fmt::format("{} It is left as it is: choose another output{}.", cause, other_way));
}

Checkpoint ReadOrRefuse(Output& output, const std::string& name) {
  try {
    return CheckpointOf(output.Read(), name);
  } catch (const NotHdf5Error& error) {
    throw Refusal(error.what(), kOrForce);
  } catch (const InputError& error) {
    throw Refusal(error.what());
  }
}

void RequireSameStudy(const RunOptions& options, const Checkpoint& earlier, const Identity& stored,
                      const Identity& asked) {
  const std::string name = options.output.string();
  if (!earlier.HasFirstLosses()) {
    throw Refusal(
        fmt::format(
            "{}: these results date from format 1 or 2, which cannot show that their "
            "policies are unchanged, so no run builds on them. regretta summary, merge and "
            "regretta-plot still read the file, and the release that began it can finish it.",
            name),
        " to run the study again");
  }
  if (const auto difference = FirstDifference(stored.study, asked.study)) {
    throw Refusal(
        fmt::format("{}: the file holds another study, which differs in {}.", name, *difference),
        kOrForce);
  }
  if (earlier.shard != options.shard) {
    throw Refusal(fmt::format("{}: the file holds shard {} of this study, not {}/{}.", name,
                              earlier.results.Get("shard"), options.shard.index,
                              options.shard.count));
  }
}

// As in `"a", "b" and "c"`. A sweep may have thousands of names, so few are shown.
std::string SomeNames(std::span<const std::string> names) {
  constexpr std::size_t kShown = 5;
  if (names.size() == 1) return fmt::format("\"{}\"", names[0]);
  const bool all = names.size() <= kShown + 1;
  return fmt::format(
      "\"{}\" and {}", Joined(names.first(all ? names.size() - 1 : kShown), "\", \""),
      all ? SomeNames(names.last(1)) : fmt::format("{} more", names.size() - kShown));
}

// For each of the file's policies whose work cannot be kept, by its name, the reason. That goes on
// from "the policy NAME".
using Changes = std::map<std::string, std::string>;

void RequireReplaceable(const RunOptions& options, const Changes& changes) {
  if (changes.empty() || options.replace) return;
  std::vector<std::string> others;
  for (const auto& [name, reason] : changes) others.push_back(name);
  others.erase(others.begin());
  throw InputError(fmt::format(
      "{}: the file's policy \"{}\" {}.{} The file is left as it is. To rerun what has changed, "
      "drop what is gone and keep the rest, give --replace (replace=True in Python).",
      options.output.string(), changes.begin()->first, changes.begin()->second,
      others.empty() ? "" : fmt::format(" Also changed or gone: {}.", SomeNames(others))));
}

// Block 0 of the file's policies that have any work to keep, and are the same as far as a
// description shows.
std::vector<BlockRange> BlocksToReplay(const Checkpoint& fresh, const Checkpoint& earlier,
                                       const Identity& stored, const Identity& asked,
                                       Changes& changes) {
  std::map<std::string, std::size_t> places = fresh.Places();
  std::vector<BlockRange> first_blocks;
  for (const auto& [name, s] : earlier.Places()) {
    const PolicyProgress& progress = earlier.progress[s];
    if (progress.reached == 0) continue;
    if (!places.contains(name)) {
      changes[name] = "is no longer in the study";
    } else if (const auto change = PolicyChange(stored, asked, name)) {
      changes[name] = *change;
    } else if (!SamePasses(fresh, places[name], earlier, s)) {
      changes[name] = "is simulated in another way by this version of Regretta";
    } else {
      first_blocks.push_back(
          {static_cast<int>(places[name]), progress.blocks, {}, progress.reached, 0, 1});
    }
  }
  return first_blocks;
}

}  // namespace

std::optional<Resumption> Resume(const RunContext& context, const RunOptions& options,
                                 Output& output, Checkpoint& checkpoint) {
  const Plan& plan = context.plan;
  Checkpoint earlier = ReadOrRefuse(output, options.output.string());
  const Identity stored = IdentityOf(earlier.results.Get("settings"));
  const Identity asked = IdentityOf(checkpoint.results.Get("settings"));
  RequireSameStudy(options, earlier, stored, asked);
  Changes changes;
  const std::vector<BlockRange> first_blocks =
      BlocksToReplay(checkpoint, earlier, stored, asked, changes);
  RequireReplaceable(options, changes);

  std::optional<BlockTallies> tallies = SumOfBlocks(context, first_blocks);
  if (!tallies) return std::nullopt;
  Checkpoint replayed = checkpoint;
  replayed.tallies = *std::move(tallies);

  const std::map<std::string, std::size_t> places = earlier.Places();
  for (const BlockRange& block : first_blocks) {
    const int p = block.policy;
    const std::size_t s = places.at(plan.study.policies[p].name);
    if (SameFirstLosses(replayed, p, earlier, s)) {
      checkpoint.Absorb(p, earlier, s);
    } else {
      changes[plan.study.policies[p].name] = fmt::format(
          "no longer gives the same losses on its first trajectories, so its code has changed{}",
          plan.PolicyOf(plan.PassesOf(p).front()).is_custom()
              ? ", or it draws random numbers that its seed does not fix"
              : "");
    }
  }
  RequireReplaceable(options, changes);

  Resumption resumption{std::move(earlier.results), {}, {}};
  for (std::size_t p = 0; const Policy& policy : plan.study.policies) {
    if (checkpoint.progress[p++].reached == 0) resumption.new_policies.push_back(policy.name);
    changes.erase(policy.name);
  }
  for (const auto& [name, reason] : changes) resumption.dropped_policies.push_back(name);
  if (resumption.new_policies.size() < plan.study.policies.size()) {
    checkpoint.absent_tallies = std::move(earlier.absent_tallies);
    checkpoint.contributors = std::move(earlier.contributors);
  }
  return resumption;
}

std::string ResumeNote(const Sampling& sampling, const Resumption& resumption,
                       std::span<const BlockRange> remaining) {
  const auto& [results, new_policies, dropped_policies] = resumption;
  const std::optional<double>& wanted = sampling.relative_stderr;
  std::string note = "already holds this study, so nothing is left to run.";
  if (remaining.size() > new_policies.size()) {
    note = "holds part of this study, so the run carries on from there.";
  } else if (!remaining.empty()) {
    note = fmt::format("lacks only the results of {}, so nothing else is run.",
                       SomeNames(new_policies));
  } else if (wanted && dropped_policies.empty() && LargestRelativeError(results) > *wanted) {
    note = fmt::format(
        "already holds all {} trajectories that the study allows, and they miss the precision of "
        "relative_stderr = {:g}.",
        results["trajectories"].Largest(), *wanted);
  }
  if (dropped_policies.empty()) return note;
  return fmt::format("{} The results of {} are dropped.", note, SomeNames(dropped_policies));
}

}  // namespace regretta
