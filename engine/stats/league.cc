#include "engine/stats/league.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/input_error.h"
#include "engine/joined.h"
#include "engine/stats/columns.h"
#include "engine/stats/scores.h"
#include "engine/stats/sweeps.h"
#include "engine/stats/tally.h"

namespace regretta {
namespace {

// A sweep or a policy of one run, on one true plant.
struct Entry {
  const NamedResults* run = nullptr;
  Sweep sweep;
  CellIndex cell;  // of its first member, at the last horizon

  [[nodiscard]] const Dataset& results() const { return run->results; }
  template <class T = double>
  [[nodiscard]] const T& At(std::string_view name, std::size_t member = 0,
                            std::size_t other = 0) const {
    return results().At<T>(
        name, {cell.policy + member, cell.radius, cell.direction, cell.horizon, other});
  }
  [[nodiscard]] bool learns() const {
    return At<std::string>("policy_kind") != "nominal" && At<std::string>("policy_kind") != "fixed";
  }
};

struct System {
  std::string name;
  std::string title;  // with the radius and the direction, where its run has several
  std::int64_t horizon = 0;
  double average_cost = 0;
  std::vector<Entry> entries = {};

  [[nodiscard]] bool IsSameAs(const System& other) const {
    constexpr double kRoundOff = 1e-9;
    return title == other.title && horizon == other.horizon &&
           std::abs(average_cost - other.average_cost) <= kRoundOff * average_cost;
  }
  [[nodiscard]] const Entry* Find(const std::string& entry_name) const {
    const auto is_named = [&](const Entry& entry) { return entry.sweep.name == entry_name; };
    const auto found = std::ranges::find_if(entries, is_named);
    return found == entries.end() ? nullptr : &*found;
  }
};

// What the league holds for one entry on one system.
struct Standing {
  Score mean = {};
  Score median = {};
  double floor = kNaN;
  std::int64_t trajectories = 0;
  std::string chosen = {};
};

void RequireScorable(const NamedResults& run) {
  if (!run.results.Has("loss_floor")) {
    throw InputError(fmt::format(
        "{} has no floor, by which a league scores. Add floor = true to [study], and run it again. "
        "An output of format 3 or later keeps its trajectories.",
        run.name));
  }
  if (run.results.Get("shard") != "0/1") {
    throw InputError(fmt::format("{} is one shard of a study. Merge the shards first.", run.name));
  }
}

std::vector<Sweep> EntriesOf(const Dataset& results) {
  if (results.Has("bellman_loss")) return SweepsOf(results);
  std::vector<Sweep> members;
  for (const std::string& name : results["policy"].all<std::string>()) {
    members.push_back({name, members.size(), 1});
  }
  return members;
}

System SystemOf(const NamedResults& run, CellIndex cell) {
  const Dataset& results = run.results;
  std::string title = results.Get("title").empty() ? run.name : results.Get("title");
  if (results.Size("radius") > 1) title += fmt::format(", radius {:g}", results.At("radius", cell));
  if (results.Size("direction") > 1) {
    title += fmt::format(", direction {}", results.At<std::int64_t>("direction", cell));
  }
  return {title, title, results.At<std::int64_t>("horizon", cell),
          results.At("average_cost", cell)};
}

System& FindOrAdd(System system, std::vector<System>& systems) {
  const auto same =
      std::ranges::find_if(systems, [&](const System& s) { return s.IsSameAs(system); });
  if (same != systems.end()) return *same;
  if (const auto namesakes = std::ranges::count(systems, system.title, &System::title)) {
    system.name += fmt::format(" ({})", namesakes + 1);
  }
  return systems.emplace_back(std::move(system));
}

std::vector<System> SystemsOf(std::span<const NamedResults> runs) {
  std::vector<System> systems;
  for (const NamedResults& run : runs) {
    RequireScorable(run);
    for (CellIndex cell : run.results.Cells()) {
      if (cell.policy > 0 || cell.horizon + 1 < run.results.Size("horizon")) continue;
      System& system = FindOrAdd(SystemOf(run, cell), systems);
      for (const Sweep& sweep : EntriesOf(run.results)) {
        if (const Entry* earlier = system.Find(sweep.name)) {
          throw InputError(fmt::format(
              R"({} and {} both enter "{}" on "{}". Give the policies different names, or the )"
              "studies different titles.",
              earlier->run->name, run.name, sweep.name, system.name));
        }
        cell.policy = sweep.first;
        system.entries.push_back({&run, sweep, cell});
      }
    }
  }
  return systems;
}

double FloorOf(const System& system, const Entry& entry, std::size_t member) {
  if (const auto learner = std::ranges::find_if(system.entries, &Entry::learns);
      !entry.learns() && learner != system.entries.end()) {
    return FloorOf(system, *learner, 0);
  }
  const double floor = entry.At("loss_floor", member);
  if (floor > 0) return floor;
  throw InputError(
      fmt::format(R"({}: a league scores by the floor, and "{}" has none on "{}", as {}.)",
                  entry.run->name, entry.sweep.name, system.name,
                  floor == 0 ? "there is nothing to learn about the gain"
                             : entry.At<std::string>("why_no_floor", member)));
}

Standing FromTrajectories(const System& system, const Entry& entry) {
  auto count = static_cast<std::int64_t>(entry.results().Size("trajectory"));
  for (std::size_t k = 0; k < entry.sweep.size; ++k) {
    count = std::min(count, entry.At<std::int64_t>("trajectories", k));
  }
  std::vector<std::vector<double>> ratios(entry.sweep.size, std::vector<double>(count));
  for (std::size_t k = 0; k < ratios.size(); ++k) {
    const double floor = FloorOf(system, entry, k);
    const std::span losses(&entry.At("bellman_loss", k), ratios[k].size());
    std::ranges::transform(losses, ratios[k].begin(),
                           [&](double loss) { return Diverged(loss) ? kInfinity : loss / floor; });
  }
  const std::size_t best = BestMember(ratios, Statistic::kMean);
  // A member is named "sweep (settings)".
  const std::string& member = entry.At<std::string>("policy", best);
  const std::size_t open = member.rfind('(') + 1;
  return {CrossFittedScore(ratios, Statistic::kMean), CrossFittedScore(ratios, Statistic::kMedian),
          FloorOf(system, entry, best), count,
          member == entry.sweep.name ? "" : member.substr(open, member.size() - open - 1)};
}

Standing FromStatistics(const System& system, const Entry& entry) {
  const double floor = FloorOf(system, entry, 0);
  const auto score = [&](double value, double error) {
    return Score{value / floor, {}, error / value};
  };
  const std::vector<double>& levels = entry.results()["quantile"].all();
  const std::size_t q = std::ranges::find(levels, 0.5) - levels.begin();
  const auto at_median = [&](std::string_view name) {
    return q < levels.size() && entry.results().Has(name) ? entry.At(name, 0, q) : kNaN;
  };
  return {score(entry.At("bellman_loss_mean"), entry.At("bellman_loss_stderr")),
          score(at_median("bellman_loss_quantile"), at_median("bellman_loss_quantile_stderr")),
          floor, entry.At<std::int64_t>("trajectories")};
}

Standing StandingOf(const System& system, const std::string& name) {
  const Entry* entry = system.Find(name);
  if (entry == nullptr) return {};
  return entry->results().Has("bellman_loss") ? FromTrajectories(system, *entry)
                                              : FromStatistics(system, *entry);
}

// An entry's rank is one more than the number of those that beat it.
void AddScores(const std::string& name, const std::vector<Score>& scores, Columns& columns) {
  for (const Score& score : scores) {
    columns.Fits(name + "_ratio").Add(score.WithError());
    const auto better =
        std::ranges::count_if(scores, [&](const Score& other) { return Beats(other, score); });
    columns.Of<std::int64_t>(name + "_rank").push_back(std::isnan(score.value) ? 0 : better + 1);
  }
}

void AddTies(const std::string& name, const std::vector<Score>& scores,
             const std::vector<std::string>& names, Columns& columns) {
  for (const Score& score : scores) {
    std::vector<std::string> tied;
    for (std::size_t p = 0; p < scores.size(); ++p) {
      const bool both_finite = std::isfinite(score.value + scores[p].value);
      if (&score != &scores[p] && both_finite && !Beats(score, scores[p]) &&
          !Beats(scores[p], score)) {
        tied.push_back(names[p]);
      }
    }
    std::ranges::sort(tied);
    columns.Of<std::string>(name + "_ties").push_back(Joined(tied, "; "));
  }
}

// The standings go by system and entry.
void AddStatistic(const std::string& name, Score Standing::*statistic,
                  const std::vector<std::vector<Standing>>& standings,
                  const std::vector<std::string>& names, Columns& columns) {
  std::vector<std::vector<Score>> by_entry(names.size());
  for (const std::vector<Standing>& on_system : standings) {
    std::vector<Score> scores(names.size());
    std::ranges::transform(on_system, scores.begin(), statistic);
    AddScores(name, scores, columns);
    for (std::size_t p = 0; p < names.size(); ++p) by_entry[p].push_back(std::move(scores[p]));
  }
  std::vector<Score> overall(names.size());
  std::ranges::transform(by_entry, overall.begin(), GeometricMean);
  AddScores("overall_" + name, overall, columns);
  AddTies("overall_" + name, overall, names, columns);
}

}  // namespace

Dataset League(std::span<const NamedResults> runs) {
  const std::vector<System> systems = SystemsOf(runs);
  std::vector<std::string> names;
  for (const System& system : systems) {
    for (const Entry& entry : system.entries) {
      if (std::ranges::count(names, entry.sweep.name) == 0) names.push_back(entry.sweep.name);
    }
  }
  if (names.empty()) throw InputError("A league needs at least one system and one policy.");

  Columns columns;
  std::vector<std::string> system_names;
  std::vector<std::vector<Standing>> standings;
  for (const System& system : systems) {
    system_names.push_back(system.name);
    columns.Of<std::int64_t>("system_horizon").push_back(system.horizon);
    std::vector<Standing>& on_system = standings.emplace_back();
    for (const std::string& name : names) {
      const Standing& standing = on_system.emplace_back(StandingOf(system, name));
      columns.Of<std::string>("chosen").push_back(standing.chosen);
      columns.Of("floor").push_back(standing.floor);
      columns.Of<std::int64_t>("scored_trajectories").push_back(standing.trajectories);
    }
  }
  AddStatistic("mean", &Standing::mean, standings, names, columns);
  AddStatistic("median", &Standing::median, standings, names, columns);

  Dataset league;
  league.Set("system", system_names);
  league.Set("policy", names);
  columns.MoveInto(league);
  return league;
}

}  // namespace regretta
