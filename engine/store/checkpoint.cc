#include "engine/store/checkpoint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>

#include "engine/input_error.h"
#include "engine/stats/derive.h"
#include "engine/store/result_warnings.h"
#include "engine/store/version.h"

namespace regretta {
namespace {

constexpr const char* kProbeName = "probe";

std::set<std::string> WordsOf(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

Contributors ContributorsOf(const Dataset& results) {
  const bool listed = results.attributes.contains("contributing_commits");
  return {WordsOf(results.Get(listed ? "contributing_commits" : "program_commit")),
          WordsOf(results.Get("simd_target"))};
}

bool TalliesFit(const Tallies& tallies, const PlanFacts& facts) {
  return std::ranges::equal(tallies, facts.passes, [](const auto& tally, const auto& pass) {
    return tally.cells.empty() || tally.cells.size() == pass.cells.size();
  });
}

bool FactsFit(const PlanFacts& facts, const Dataset& results) {
  std::size_t cells = 0;
  for (const PassFacts& pass : facts.passes) cells += pass.cells.size();
  return cells > 0 && cells == results["bellman_loss_mean"].all().size() &&
         std::cmp_equal(facts.policies, results.Size("policy")) &&
         std::cmp_equal(facts.directions, results.Size("direction")) &&
         std::cmp_equal(facts.horizons, results.Size("horizon"));
}

bool IsConsistent(const Checkpoint& checkpoint, const Dataset& results) {
  const auto& [whole, tail] = checkpoint.tallies;
  const auto& [lead, size, doublings] = checkpoint.blocks;
  const Shard& shard = checkpoint.shard;
  return std::min({lead, doublings, shard.index, checkpoint.next_block, checkpoint.reached}) >= 0 &&
         doublings < 32 && size > 0 && size % kernels::kLanes == 0 && shard.index < shard.count &&
         FactsFit(checkpoint.facts, results) && TalliesFit(whole, checkpoint.facts) &&
         (tail.empty() || TalliesFit(tail, checkpoint.facts));
}

// A target without fused multiply-adds rounds its draws differently, by about 1e-7, and a few
// trajectories may amplify that without limit. So a quarter of the losses must agree. If those
// agree to round-off, the draws were the same, and then all of them must.
bool SameBehaviour(std::span<const double> a, std::span<const double> b, double average_cost) {
  constexpr double kTolerance = 1e-4;
  constexpr double kRoundOff = 1e-12;
  if (a.size() != b.size()) return false;
  if (a.empty()) return true;
  const auto capped = [](double loss) { return loss < kDivergedLoss ? loss : kDivergedLoss; };
  std::vector<double> gaps;
  for (std::size_t i = 0; i < a.size(); ++i) {
    // A loss that is tiny beside the average cost is itself round-off.
    const double scale = std::max({capped(a[i]), capped(b[i]), 1e-10 * average_cost});
    gaps.push_back(scale > 0 ? std::abs(capped(a[i]) - capped(b[i])) / scale : 0);
  }
  std::ranges::sort(gaps);
  const double quartile = gaps[(gaps.size() - 1) / 4];
  return (quartile < kRoundOff ? gaps.back() : quartile) <= kTolerance;
}

}  // namespace

Checkpoint CheckpointOf(const ResultsFile& file, const std::string& name) {
  try {
    const Coverage& coverage = file.coverage;
    ListReader reader(file.tallies);
    const auto probe = file.tallies.find(kProbeName);
    Checkpoint checkpoint{
        .blocks = {coverage.lead_blocks, coverage.block_size, coverage.block_doublings},
        .shard = {coverage.shard_index, coverage.shard_count},
        .next_block = coverage.next_block,
        .reached = coverage.reached,
        .facts = reader.ReadFacts(),
        .tallies = reader.ReadTallies(),
        .absent_tallies = reader.absent(),
        .probe = probe != file.tallies.end() ? probe->second : std::vector<double>(),
        .contributors = ContributorsOf(file.results)};
    if (!IsConsistent(checkpoint, file.results)) {
      throw std::out_of_range("the tallies do not fit the study");
    }
    return checkpoint;
  } catch (const std::out_of_range& error) {
    throw InputError(fmt::format("{}: the file is damaged ({}).", name, error.what()));
  }
}

ResultsFile FileOf(const Checkpoint& checkpoint) {
  const auto& [blocks, shard] = std::tie(checkpoint.blocks, checkpoint.shard);
  NamedLists lists{{kProbeName, checkpoint.probe}};
  AppendTo(lists, checkpoint.facts);
  AppendTo(lists, checkpoint.tallies);
  for (const std::string& tally : checkpoint.absent_tallies) lists.erase(tally);
  return {{},
          {blocks.lead, blocks.size, blocks.doublings, shard.index, shard.count,
           checkpoint.next_block, checkpoint.reached},
          std::move(lists)};
}

Dataset ResultsOf(const Checkpoint& checkpoint, Dataset results) {
  const auto joined = [](const auto& texts, std::string_view between) {
    return fmt::to_string(fmt::join(texts, between));
  };
  Derive(checkpoint.facts, checkpoint.tallies.whole, results);
  // The results that come from a tally start with its name, so those of an absent one can be
  // dropped.
  for (const std::string& tally : checkpoint.absent_tallies) {
    std::erase_if(results.variables,
                  [&](const auto& variable) { return variable.first.starts_with(tally); });
  }
  // These come from identities that hold only for independent noise.
  if (results.Get("law") == "recorded") {
    for (const char* name :
         {"regret_mean", "regret_stderr", "cost_regret_mean", "cost_regret_stderr"}) {
      results.Set(name, std::vector(results[name].all().size(), kNaN));
    }
  }
  auto& attributes = results.attributes;
  attributes["format_version"] = kFormatVersion;
  attributes["program_version"] = std::string(Version());
  attributes["program_commit"] = std::string(Commit());
  attributes["contributing_commits"] = joined(checkpoint.contributors.commits, " ");
  attributes["simd_target"] = joined(checkpoint.contributors.simd_targets, " ");
  attributes["shard"] = fmt::format("{}/{}", checkpoint.shard.index, checkpoint.shard.count);
  attributes["result_warnings"] = joined(ResultWarnings(results), "\n");
  return results;
}

std::vector<std::size_t> ChangedPolicies(const Checkpoint& a, const Checkpoint& b) {
  const auto losses = [&](const Checkpoint& checkpoint, std::size_t policy) {
    const std::size_t size = checkpoint.probe.size() / a.facts.policies;
    return std::span(checkpoint.probe).subspan(policy * size, size);
  };
  const double average_cost = a.facts.passes.front().cells.front().average_cost;
  std::vector<std::size_t> changed;
  for (std::int64_t policy = 0; policy < a.facts.policies; ++policy) {
    if (!SameBehaviour(losses(a, policy), losses(b, policy), average_cost))
      changed.push_back(policy);
  }
  return changed;
}

bool SamePasses(const PlanFacts& a, const PlanFacts& b) {
  return std::ranges::equal(a.passes, b.passes, [](const PassFacts& x, const PassFacts& y) {
    return x.exact == y.exact && x.conditional == y.conditional &&
           x.epoch_starts == y.epoch_starts && x.cells.size() == y.cells.size();
  });
}

}  // namespace regretta
