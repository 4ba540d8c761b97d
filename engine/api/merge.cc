#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "engine/api/run.h"
#include "engine/describe/identity.h"
#include "engine/store/checkpoint.h"
#include "engine/store/output.h"

namespace regretta {
namespace {

namespace fs = std::filesystem;

struct ShardFile {
  std::string name;
  Dataset results;
  Checkpoint checkpoint;
};

ShardFile ReadShard(const fs::path& path) {
  ResultsFile file = ReadResultsFile(path);
  Checkpoint checkpoint = CheckpointOf(file, path.string());
  if (file.results.Get<std::int64_t>("complete") == 0) {
    throw InputError(fmt::format(
        "{}: shard {} is not finished, which would leave a gap. Run it again to resume it.",
        path.string(), file.results.Get("shard")));
  }
  return {path.string(), std::move(file.results), std::move(checkpoint)};
}

void RequireSameStudy(const ShardFile& a, const ShardFile& b) {
  if (a.checkpoint.probe.empty() != b.checkpoint.probe.empty()) {
    throw InputError(
        fmt::format("{} and {} cannot be merged: one of them dates from format 1, which does not "
                    "record how its policies behaved. Run all shards with one version of Regretta.",
                    a.name, b.name));
  }
  if (const auto difference =
          FirstDifference(a.results.Get("settings"), b.results.Get("settings"))) {
    throw InputError(fmt::format("{} and {} hold different studies, which differ in {}.", a.name,
                                 b.name, *difference));
  }
  if (!SamePasses(a.checkpoint.facts, b.checkpoint.facts)) {
    throw InputError(
        fmt::format("{} and {} come from versions of Regretta that simulate this study in "
                    "different ways. Run all shards with one version.",
                    a.name, b.name));
  }
  if (const auto changed = ChangedPolicies(a.checkpoint, b.checkpoint); !changed.empty()) {
    throw InputError(
        fmt::format("{} and {} cannot be merged: the policy \"{}\" behaves differently in them, so "
                    "its code has changed. Run all shards with the same code.",
                    a.name, b.name, a.results["policy"].at<std::string>({changed.front()})));
  }
}

void RequireSameSplit(const ShardFile& a, const ShardFile& b) {
  const Checkpoint& x = a.checkpoint;
  const Checkpoint& y = b.checkpoint;
  if (x.shard.count != y.shard.count || x.blocks != y.blocks) {
    throw InputError(
        fmt::format("{} and {} split the study in different ways, into {} and {} shards of "
                    "blocks of {} and {}.",
                    a.name, b.name, x.shard.count, y.shard.count, x.blocks.size, y.blocks.size));
  }
  if (x.reached != y.reached) {
    throw InputError(
        fmt::format("{} and {} are shards of {} and of {} trajectories, which would leave a gap. "
                    "Extend the shorter one with --trajectories.",
                    a.name, b.name, x.reached, y.reached));
  }
}

void RequireAll(const std::map<std::int64_t, fs::path>& paths, std::int64_t count) {
  constexpr std::size_t kShown = 10;
  std::vector<std::int64_t> missing;
  for (std::int64_t k = 0; k < count && missing.size() < kShown; ++k) {
    if (!paths.contains(k)) missing.push_back(k);
  }
  if (missing.empty()) return;
  throw InputError(fmt::format(
      "Only {} of the {} shards were given, which would leave a gap. Missing: {}{}.", paths.size(),
      count, fmt::join(missing, ", "), missing.size() == kShown ? ", ..." : ""));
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
    RequireSameSplit(first, shard);
    if (const auto [earlier, added] = paths.try_emplace(shard.checkpoint.shard.index, path);
        !added) {
      throw InputError(fmt::format("{}: shard {} is a repeat of {}.", shard.name,
                                   shard.results.Get("shard"), earlier->second.string()));
    }
  }
  RequireAll(paths, first.checkpoint.shard.count);
  return paths;
}

// Shards are added in the order of their indices, so the order of the arguments changes no bit.
ResultsFile SumOfShards(const std::map<std::int64_t, fs::path>& paths) {
  auto [name, results, sum] = ReadShard(paths.at(0));
  sum.shard = {};
  sum.next_block = std::min(sum.next_block, sum.blocks.Covering(sum.reached));
  for (std::int64_t k = 1; k < std::ssize(paths); ++k) {
    Checkpoint shard = ReadShard(paths.at(k)).checkpoint;
    sum.next_block = std::min(sum.next_block, shard.next_block);
    sum.tallies.Merge(std::move(shard.tallies));
    sum.absent_tallies.merge(shard.absent_tallies);
    sum.contributors.Merge(shard.contributors);
  }
  ResultsFile file = FileOf(sum);
  sum.tallies.JoinTail();
  file.results = ResultsOf(sum, std::move(results));
  return file;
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
