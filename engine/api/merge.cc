#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/api/run.h"
#include "engine/describe/identity.h"
#include "engine/joined.h"
#include "engine/store/checkpoint.h"
#include "engine/store/output.h"

namespace regretta {
namespace {

namespace fs = std::filesystem;

struct ShardFile {
  std::string name;
  Checkpoint checkpoint = CheckpointOf(ReadResultsFile(name), name);
  Identity identity = IdentityOf(checkpoint.results.Get("settings"));
  std::map<std::string, std::size_t> places = checkpoint.Places();
};

ShardFile ReadShard(const fs::path& path) {
  ShardFile shard{path.string()};
  const Dataset& results = shard.checkpoint.results;
  if (results.Get<std::int64_t>("complete") != 0) return shard;
  throw InputError(fmt::format(
      "{}: shard {} is not finished, which would leave a gap. Run it again to resume it.",
      shard.name, results.Get("shard")));
}

void RequireSameStudy(const ShardFile& a, const ShardFile& b) {
  const Checkpoint& x = a.checkpoint;
  const Checkpoint& y = b.checkpoint;
  if (x.HasFirstLosses() != y.HasFirstLosses() || x.probe.empty() != y.probe.empty()) {
    throw InputError(
        fmt::format("{} and {} cannot be merged, as they date from different formats. Run all "
                    "shards with one version of Regretta.",
                    a.name, b.name));
  }
  if (const auto difference = FirstDifference(a.identity.study, b.identity.study)) {
    throw InputError(fmt::format("{} and {} hold different studies, which differ in {}.", a.name,
                                 b.name, *difference));
  }
  if (!SameLosses(x, x.probe, y, y.probe)) {
    throw InputError(fmt::format(
        "{} and {} cannot be merged, as their policies behave differently.", a.name, b.name));
  }
  if (x.shard.count != y.shard.count) {
    throw InputError(
        fmt::format("{} and {} split the study in different ways, into {} and {} shards.", a.name,
                    b.name, x.shard.count, y.shard.count));
  }
}

// Why a policy of `a` cannot be added to that of `b`, in words that go on from "the policy NAME".
std::optional<std::string> Mismatch(const ShardFile& a, const ShardFile& b,
                                    const std::string& name) {
  if (!b.places.contains(name)) return "is only in " + a.name;
  if (auto change = PolicyChange(a.identity, b.identity, name)) return change;
  const Checkpoint& x = a.checkpoint;
  const Checkpoint& y = b.checkpoint;
  const std::size_t i = a.places.at(name);
  const std::size_t j = b.places.at(name);
  if (!SamePasses(x, i, y, j) || x.progress[i].blocks != y.progress[j].blocks) {
    return "is simulated in different ways, by two versions of Regretta";
  }
  if (x.progress[i].reached != y.progress[j].reached) {
    return fmt::format(
        "was run to {} and to {} trajectories, which would leave a gap that --trajectories can "
        "fill",
        x.progress[i].reached, y.progress[j].reached);
  }
  if (SameFirstLosses(x, i, y, j)) return std::nullopt;
  return "behaves differently in them, so its code has changed";
}

void RequireSamePolicies(const ShardFile& a, const ShardFile& b) {
  // A policy that one of them lacks is then among the other's.
  if (a.places.size() < b.places.size()) return RequireSamePolicies(b, a);
  for (const auto& [name, place] : a.places) {
    if (const auto mismatch = Mismatch(a, b, name)) {
      throw InputError(
          fmt::format("{} and {} cannot be merged: the policy \"{}\" {}. Run every shard of the "
                      "same study again, with --replace if a policy has changed.",
                      a.name, b.name, name, *mismatch));
    }
  }
}

void RequireAll(const std::map<std::int64_t, fs::path>& paths, std::int64_t count) {
  constexpr std::size_t kShown = 10;
  std::vector<std::string> missing;
  for (std::int64_t k = 0; k < count && missing.size() < kShown; ++k) {
    if (!paths.contains(k)) missing.push_back(std::to_string(k));
  }
  if (missing.empty()) return;
  const bool all_shown = std::ssize(missing) == count - std::ssize(paths);
  throw InputError(
      fmt::format("Only {} of the {} shards were given, which would leave a gap. Missing: {}{}.",
                  paths.size(), count, Joined(missing, ", "), all_shown ? "" : " and more"));
}

// The files by shard index, once they are known to make up one study. They are read one at a time,
// so that many shards need little memory.
std::map<std::int64_t, fs::path> CheckedShards(std::span<const fs::path> files) {
  if (files.empty()) throw InputError("There are no shards to merge.");
  const ShardFile first = ReadShard(files.front());
  std::map<std::int64_t, fs::path> paths{{first.checkpoint.shard.index, files.front()}};
  for (const fs::path& path : files.subspan(1)) {
    const ShardFile shard = ReadShard(path);
    RequireSameStudy(first, shard);
    RequireSamePolicies(first, shard);
    if (const auto [earlier, added] = paths.try_emplace(shard.checkpoint.shard.index, path);
        !added) {
      throw InputError(fmt::format("{}: shard {} is a repeat of {}.", shard.name,
                                   shard.checkpoint.results.Get("shard"),
                                   earlier->second.string()));
    }
  }
  RequireAll(paths, first.checkpoint.shard.count);
  return paths;
}

// Shards are added in the order of their indices, so the order of the arguments changes no bit.
ResultsFile SumOfShards(const std::map<std::int64_t, fs::path>& paths) {
  ShardFile first = ReadShard(paths.at(0));
  Checkpoint& sum = first.checkpoint;
  for (std::int64_t k = 1; k < std::ssize(paths); ++k) {
    ShardFile shard = ReadShard(paths.at(k));
    auto& [whole, tail] = shard.checkpoint.tallies;
    for (Tallies* tallies : {&whole, &tail}) {
      for (PassTally& pass : *tallies) pass.first_losses.clear();  // shard 0 has the same
    }
    for (const auto& [name, place] : first.places)
      sum.Absorb(place, shard.checkpoint, shard.places.at(name));
    sum.absent_tallies.merge(shard.checkpoint.absent_tallies);
    sum.contributors.Merge(shard.checkpoint.contributors);
  }
  sum.shard = {};
  for (auto& [blocks, whole_blocks, reached] : sum.progress)
    whole_blocks = blocks.Covering(reached + 1) - 1;  // those before the next trajectory's
  std::string tallies = BytesOf(sum);
  sum.tallies.JoinTail();
  return {ResultsOf(sum), std::move(tallies)};
}

}  // namespace

Dataset MergeShards(std::span<const fs::path> shards, const fs::path& output, bool force) {
  Output out(output);
  if (!force) out.RequireVacant();
  ResultsFile whole = SumOfShards(CheckedShards(shards));
  out.Save(whole);
  return std::move(whole.results);
}

}  // namespace regretta
