#include "engine/report/league.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/report/rows.h"
#include "engine/report/tex.h"
#include "engine/stats/warnings.h"

namespace regretta::report {
namespace {

// An entry is a cell's `policy`, and a system is its `other`.
using Places = std::vector<CellIndex>;

struct ScoreText {
  std::string value;
  std::string error;

  [[nodiscard]] std::string Whole() const { return error.empty() ? value : value + " ± " + error; }
};

// Three digits are all that the floor has. Past a million only the size matters.
ScoreText TextOf(Estimate score) {
  const auto [value, error] = score;
  if (std::isnan(value)) return {};
  if (value >= 1e6) return {fmt::format("{:.0e}", value), ""};
  const int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
  const double least = std::pow(10, -decimals);
  return {fmt::format("{:.{}f}", value, decimals),
          error > 0 ? fmt::format("{:.{}f}", std::max(error, least), decimals) : ""};
}

ScoreText ScoreAt(const Dataset& league, const std::string& statistic, CellIndex place) {
  return TextOf(EstimateAt(league, statistic + "_ratio", place));
}

std::int64_t RankAt(const Dataset& league, const std::string& statistic, CellIndex place) {
  return league.At<std::int64_t>(statistic + "_rank", place);
}

Places Entries(const Dataset& league) {
  Places entries = league.Cells();
  std::ranges::sort(entries, {}, [&](CellIndex entry) {
    const auto last_if_none = [&](const char* name) {
      const double value = league.At(name, entry);
      return std::pair(std::isnan(value), std::isnan(value) ? 0 : value);
    };
    return std::tuple(last_if_none("overall_mean_ratio"), last_if_none("overall_median_ratio"),
                      league.At<std::string>("policy", entry));
  });
  return entries;
}

Places Systems(const Dataset& league) {
  Places systems(league.Size("system"));
  for (std::size_t s = 0; s < systems.size(); ++s) systems[s].other = s;
  std::ranges::sort(systems, {},
                    [&](CellIndex system) { return league.At<std::string>("system", system); });
  return systems;
}

// The entries, in groups of about the same size that fit a page.
std::vector<Places> Groups(const Dataset& league, std::size_t most) {
  const Places entries = Entries(league);
  std::vector<Places> groups((entries.size() + most - 1) / most);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    groups[i * groups.size() / entries.size()].push_back(entries[i]);
  }
  return groups;
}

CellRows Ranking(const Dataset& league, bool for_paper) {
  CellRows rows(league, Entries(league));
  rows.AddText("", for_paper ? "Entry" : "entry", "policy");
  for (const std::string statistic : {"mean", "median"}) {
    const std::string overall = "overall_" + statistic;
    const std::string quantity = for_paper ? "M" + statistic.substr(1) : statistic;
    rows.Add({quantity, for_paper ? "Rank" : "rank", {}}, [&](CellIndex entry) {
      const std::int64_t rank = RankAt(league, overall, entry);
      return rank == 0 ? "" : std::to_string(rank);
    });
    rows.Add({quantity, for_paper ? "Overall" : "overall", {}},
             [&](CellIndex entry) { return ScoreAt(league, overall, entry).Whole(); });
    rows.Add({quantity, for_paper ? "Worst" : "worst", {}}, [&](CellIndex entry) {
      double worst = kNaN;
      for (std::size_t s = 0; s < league.Size("system"); ++s) {
        worst = std::fmax(worst, league.At(statistic + "_ratio", entry.WithOther(s)));
      }
      return TextOf({worst}).value;
    });
  }
  if (!for_paper) rows.AddText("", "tied in the mean with", "overall_mean_ties");
  return rows;
}

// One number, or a range where the entries differ.
std::string RangeOf(const Variable& counts) {
  std::vector<std::int64_t> values = counts.all<std::int64_t>();
  std::erase(values, 0);
  return CountRange(values);
}

constexpr std::string_view kRankRule =
    "A rank is one more than the number of entries that are better by two standard errors.";

// A column for each entry of the group. It is empty if no entry has any text.
std::string BySystemText(const Dataset& league, const Places& group, bool is_text,
                         const std::function<std::string(CellIndex)>& text) {
  CellRows rows(league, Systems(league));
  rows.AddText("", "system", "system");
  for (const CellIndex entry : group) {
    rows.Add({"", league.At<std::string>("policy", entry), {}, is_text},
             [&](CellIndex system) { return text(entry.WithOther(system.other)); });
  }
  return rows.columns().size() > 1 ? '\n' + rows.Text() : "";
}

// The words of a name stand one above another, so that a dozen entries fit a page.
std::string Stacked(const std::string& name) {
  std::string words = Escaped(name);
  for (std::size_t at = 0; (at = words.find(' ', at)) != std::string::npos;) {
    words.replace(at, 1, "\\\\{}");
  }
  return "\\shortstack{" + words + "}";
}

std::string BySystemLatex(const Dataset& league, const std::string& statistic,
                          const Places& group) {
  std::vector<std::string> head{"System"};
  for (const CellIndex entry : group)
    head.push_back(Stacked(league.At<std::string>("policy", entry)));
  std::string body;
  for (const CellIndex system : Systems(league)) {
    std::vector<std::string> values{Escaped(league.At<std::string>("system", system))};
    std::vector<std::string> errors{""};
    for (const CellIndex entry : group) {
      const CellIndex place = entry.WithOther(system.other);
      const auto [value, error] = ScoreAt(league, statistic, place);
      // A power of ten is as much as a narrow column holds.
      const std::size_t e = value.find('e');
      const std::string number = e == std::string::npos
                                     ? Formula(value)
                                     : fmt::format("$10^{{{}}}$", std::stoi(value.substr(e + 1)));
      values.push_back(RankAt(league, statistic, place) == 1 ? "{\\boldmath" + number + "}"
                                                             : number);
      errors.push_back(error.empty() ? "" : "{\\tiny" + Formula("±" + error) + "}");
    }
    body += Line(values) + Line(errors);
  }
  const std::string caption = fmt::format(
      "The {} Bellman loss as a multiple of the floor, above its standard error. Bold marks the "
      "entries that no other beats by two standard errors.",
      statistic);
  return Float(caption, "\\scriptsize\\setlength{\\tabcolsep}{2pt}",
               'l' + std::string(group.size(), 'c'), Line(head), body);
}

}  // namespace

std::string LeagueText(const Dataset& league) {
  constexpr std::size_t kAcross = 6;
  std::string text = fmt::format(
      "League table\nEach score is a Bellman loss as a multiple of the floor, at T = {} and over "
      "{} trajectories.\nOverall is the geometric mean over the systems. ± is one standard "
      "error.\n{}\n\n{}",
      RangeOf(league["system_horizon"]), RangeOf(league["scored_trajectories"]), kRankRule,
      Ranking(league, false).Text());
  for (const std::string statistic : {"mean", "median"}) {
    text += fmt::format("\nThe {} on each system. * marks rank 1.\n", statistic);
    for (const Places& group : Groups(league, kAcross)) {
      text += BySystemText(league, group, false, [&](CellIndex place) {
        return (RankAt(league, statistic, place) == 1 ? "*" : "") +
               ScoreAt(league, statistic, place).Whole();
      });
    }
  }
  const std::string chosen = BySystemText(league, Entries(league), true, [&](CellIndex place) {
    return league.At<std::string>("chosen", place);
  });
  if (chosen.empty()) return text;
  return text +
         "\nThe settings with the least mean. A sweep is scored on other trajectories than those "
         "that chose.\n" +
         chosen;
}

std::string LeagueLatex(const Dataset& league) {
  constexpr std::size_t kAcross = 12;
  std::string text = Float(
      fmt::format("The Bellman loss as a multiple of the floor, at $T$ = {} and over {} "
                  "trajectories. Overall is the geometric mean over the systems, and $\\pm$ is one "
                  "standard error. {}",
                  RangeOf(league["system_horizon"]), RangeOf(league["scored_trajectories"]),
                  kRankRule),
      Ranking(league, true));
  for (const std::string statistic : {"mean", "median"}) {
    for (const Places& group : Groups(league, kAcross))
      text += BySystemLatex(league, statistic, group);
  }
  return text;
}

}  // namespace regretta::report
