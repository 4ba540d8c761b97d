#include "engine/store/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <sstream>
#include <utility>

#include "engine/input_error.h"
#include "engine/joined.h"
#include "engine/stats/derive.h"
#include "engine/stats/named_lists.h"
#include "engine/stats/serial.h"
#include "engine/stats/warnings.h"
#include "engine/store/version.h"

namespace regretta {
namespace {

// The numbers of the list "progress", in their order.
void EachNumber(auto& checkpoint, auto use) {
  use(checkpoint.shard.index);
  use(checkpoint.shard.count);
  for (auto& [blocks, whole_blocks, reached] : checkpoint.progress) {
    for (auto* number : {&blocks.lead, &blocks.size, &blocks.doublings, &whole_blocks, &reached})
      use(*number);
  }
}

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

bool IsValid(const PolicyProgress& progress) {
  const auto& [lead, size, doublings] = progress.blocks;
  const auto is_power_of_two = [](std::uint64_t n) {
    return std::has_single_bit(n) && n < 1 << 20;
  };
  return (lead == 0 || is_power_of_two(lead)) && is_power_of_two(size) && size >= kernels::kLanes &&
         doublings < 32 && progress.reached < std::int64_t{1} << 60 &&
         progress.whole_blocks <= progress.blocks.Covering(progress.reached);
}

bool IsConsistent(const Checkpoint& checkpoint) {
  const auto& [whole, tail] = checkpoint.tallies;
  return std::ranges::all_of(checkpoint.progress, IsValid) &&
         checkpoint.shard.index < checkpoint.shard.count &&
         FactsFit(checkpoint.facts, checkpoint.results) && TalliesFit(whole, checkpoint.facts) &&
         TalliesFit(tail, checkpoint.facts);
}

// Block 0 is in the tail as long as it is partial.
const std::vector<double>& FirstLosses(const Checkpoint& checkpoint, std::size_t policy,
                                       std::size_t pass) {
  const auto& [whole, tail] = checkpoint.tallies;
  const std::vector<double>& losses = checkpoint.Of(policy, whole)[pass].first_losses;
  return losses.empty() ? checkpoint.Of(policy, tail)[pass].first_losses : losses;
}

}  // namespace

std::map<std::string, std::size_t> Checkpoint::Places() const {
  std::map<std::string, std::size_t> places;
  for (std::size_t p = 0; const std::string& name : results["policy"].all<std::string>())
    places[name] = p++;
  return places;
}

void Checkpoint::Absorb(std::size_t to, Checkpoint& other, std::size_t from) {
  progress[to] = other.progress[from];
  for (const auto part : {&BlockTallies::whole, &BlockTallies::tail}) {
    const std::span added = other.Of(from, other.tallies.*part);
    for (std::size_t k = 0; k < added.size(); ++k) Of(to, tallies.*part)[k].Absorb(added[k]);
  }
}

Checkpoint CheckpointOf(ResultsFile file, const std::string& name) {
  try {
    NamedLists lists = ListsOf(file.tallies);
    Checkpoint checkpoint;
    checkpoint.absent_tallies = ReadLists(lists, checkpoint.facts, checkpoint.tallies);
    checkpoint.contributors = ContributorsOf(file.results);
    checkpoint.progress.resize(file.results.Size("policy"));
    checkpoint.results = std::move(file.results);
    checkpoint.probe = serial::Unpacked(lists["probe"]);
    std::string_view numbers = lists.at(kProgressName);
    EachNumber(checkpoint, [&](std::int64_t& number) { serial::Take(numbers, number); });
    if (!IsConsistent(checkpoint)) throw std::out_of_range("the tallies do not fit the study");
    return checkpoint;
  } catch (const std::out_of_range& error) {
    throw InputError(fmt::format("{}: the file is damaged ({}).", name, error.what()));
  }
}

std::string BytesOf(const Checkpoint& checkpoint) {
  NamedLists lists = ListsOf(checkpoint.facts, checkpoint.tallies);
  EachNumber(checkpoint, [&](std::int64_t number) { serial::Put(lists[kProgressName], number); });
  for (const std::string& tally : checkpoint.absent_tallies) lists.erase(tally);
  return BytesOf(lists);
}

Dataset ResultsOf(const Checkpoint& checkpoint) {
  Dataset results = checkpoint.results;
  const auto is_empty = [](const PassTally& pass) { return pass.cells.empty(); };
  if (std::ranges::all_of(checkpoint.tallies.tail, is_empty)) {
    Derive(checkpoint.facts, checkpoint.tallies.whole, results);
  } else {
    BlockTallies copy = checkpoint.tallies;
    copy.JoinTail();
    Derive(checkpoint.facts, copy.whole, results);
  }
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
  attributes["contributing_commits"] = Joined(checkpoint.contributors.commits, " ");
  attributes["simd_target"] = Joined(checkpoint.contributors.simd_targets, " ");
  attributes["shard"] = fmt::format("{}/{}", checkpoint.shard.index, checkpoint.shard.count);
  attributes["result_warnings"] = Joined(ResultWarnings(results), "\n");
  return results;
}

bool SamePasses(const Checkpoint& a, std::size_t i, const Checkpoint& b, std::size_t j) {
  const auto same = [](const PassFacts& x, const PassFacts& y) {
    return x.exact == y.exact && x.conditional == y.conditional &&
           x.epoch_starts == y.epoch_starts && x.cells.size() == y.cells.size();
  };
  return std::ranges::equal(a.Of(i, a.facts.passes), b.Of(j, b.facts.passes), same);
}

bool SameFirstLosses(const Checkpoint& a, std::size_t i, const Checkpoint& b, std::size_t j) {
  for (std::size_t pass = 0; pass < a.Of(i, a.facts.passes).size(); ++pass) {
    if (!SameLosses(a, FirstLosses(a, i, pass), b, FirstLosses(b, j, pass))) return false;
  }
  return true;
}

bool SameLosses(const Checkpoint& a, std::span<const double> in_a, const Checkpoint& b,
                std::span<const double> in_b) {
  if (in_a.size() != in_b.size()) return false;
  if (in_a.empty()) return true;
  // A loss that is tiny beside the average cost is itself round-off.
  const double least_scale = 1e-10 * a.facts.passes.front().cells.front().average_cost;
  const auto capped = [](double loss) { return loss < kDivergedLoss ? loss : kDivergedLoss; };
  std::vector<double> gaps;
  for (std::size_t k = 0; k < in_a.size(); ++k) {
    const double scale = std::max({capped(in_a[k]), capped(in_b[k]), least_scale});
    gaps.push_back(scale > 0 ? std::abs(capped(in_a[k]) - capped(in_b[k])) / scale : 0);
  }
  std::ranges::sort(gaps);
  const double quartile = gaps[(gaps.size() - 1) / 4];
  // The scalar target rounds its draws differently, by about 1e-7, and a few trajectories may
  // amplify that without limit. So against another target, a quarter of the losses must agree.
  Contributors both = a.contributors;
  both.Merge(b.contributors);
  const bool may_be_other_draws =
      both.simd_targets.contains("scalar") && both.simd_targets.size() > 1;
  constexpr double kBetweenBuilds = 1e-8;
  constexpr double kBetweenDraws = 1e-4;
  if (!may_be_other_draws) return gaps.back() <= kBetweenBuilds;
  const bool were_same_draws = quartile < 1e-12;
  return (were_same_draws ? gaps.back() : quartile) <= kBetweenDraws;
}

}  // namespace regretta
