#include "engine/report/league.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "engine/report/table.h"
#include "engine/report/tex.h"
#include "engine/stats/warnings.h"

namespace regretta::report {
namespace {

using Indices = std::vector<std::size_t>;

struct ScoreText {
  std::string value;
  std::string error;

  [[nodiscard]] std::string Whole() const { return error.empty() ? value : value + " ± " + error; }
};

// Three digits are all that the floor has. Past a million only the size matters.
ScoreText TextOf(double value, double error) {
  if (std::isnan(value)) return {};
  if (value >= 1e6) return {fmt::format("{:.0e}", value), ""};
  const int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
  const double least = std::pow(10, -decimals);
  return {fmt::format("{:.{}f}", value, decimals),
          error > 0 ? fmt::format("{:.{}f}", std::max(error, least), decimals) : ""};
}

class LeagueView {
 public:
  explicit LeagueView(const Dataset& league)
      : league_(league), entries_(league.Size("policy")), systems_(league.Size("system")) {
    const auto key = [&](std::size_t p) {
      const auto last_if_none = [&](const char* name) {
        const double value = league[name].at({p});
        return std::pair(std::isnan(value), std::isnan(value) ? 0 : value);
      };
      return std::tuple(last_if_none("overall_mean_ratio"), last_if_none("overall_median_ratio"),
                        Name("policy", p));
    };
    std::iota(entries_.begin(), entries_.end(), 0);
    std::ranges::sort(entries_, {}, key);
    std::iota(systems_.begin(), systems_.end(), 0);
    std::ranges::sort(systems_, {}, [&](std::size_t s) { return Name("system", s); });
  }

  [[nodiscard]] const Indices& systems() const { return systems_; }
  [[nodiscard]] const std::string& Name(std::string_view axis, std::size_t i) const {
    return league_[axis].at<std::string>({i});
  }

  // The entries, in groups of about the same size that fit a page.
  [[nodiscard]] std::vector<Indices> Groups(std::size_t most) const {
    std::vector<Indices> groups((entries_.size() + most - 1) / most);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      groups[i * groups.size() / entries_.size()].push_back(entries_[i]);
    }
    return groups;
  }

  [[nodiscard]] ScoreText ScoreAt(const std::string& statistic,
                                  std::initializer_list<std::size_t> index) const {
    return TextOf(league_[statistic + "_ratio"].at(index),
                  league_[statistic + "_ratio_stderr"].at(index));
  }
  [[nodiscard]] bool IsBest(const std::string& statistic, std::size_t s, std::size_t p) const {
    return league_[statistic + "_rank"].at<std::int64_t>({s, p}) == 1;
  }

  [[nodiscard]] Column ByEntry(Column column, auto text) const {
    for (const std::size_t p : entries_) column.entries.push_back(text(p));
    return column;
  }
  [[nodiscard]] Column BySystem(Column column, auto text) const {
    for (const std::size_t s : systems_) column.entries.push_back(text(s));
    return column;
  }

  [[nodiscard]] Table Ranking(bool for_paper) const {
    Table table;
    table.Add(ByEntry({"", for_paper ? "Entry" : "entry", {}, true},
                      [&](std::size_t p) { return Name("policy", p); }));
    for (const std::string statistic : {"mean", "median"}) {
      const std::string overall = "overall_" + statistic;
      const std::string quantity = for_paper ? "M" + statistic.substr(1) : statistic;
      table.Add(ByEntry({quantity, for_paper ? "Rank" : "rank", {}}, [&](std::size_t p) {
        const auto rank = league_[overall + "_rank"].at<std::int64_t>({p});
        return rank == 0 ? "" : std::to_string(rank);
      }));
      table.Add(ByEntry({quantity, for_paper ? "Overall" : "overall", {}},
                        [&](std::size_t p) { return ScoreAt(overall, {p}).Whole(); }));
      table.Add(ByEntry({quantity, for_paper ? "Worst" : "worst", {}},
                        [&](std::size_t p) { return TextOf(Worst(statistic, p), 0).value; }));
    }
    if (for_paper) return table;
    table.Add(ByEntry({"", "tied in the mean with", {}, true},
                      [&](std::size_t p) { return Name("overall_mean_ties", p); }));
    return table;
  }

  // Each is one number, or a range where the entries differ.
  [[nodiscard]] std::pair<std::string, std::string> HorizonsAndCounts() const {
    const auto range = [&](const char* name) {
      std::vector<std::int64_t> values = league_[name].all<std::int64_t>();
      std::erase(values, 0);
      if (values.empty()) return std::string("0");
      const auto [least, most] = std::ranges::minmax(values);
      return CountRange(least, most);
    };
    return {range("system_horizon"), range("scored_trajectories")};
  }

 private:
  [[nodiscard]] double Worst(const std::string& statistic, std::size_t p) const {
    double worst = kNaN;
    for (const std::size_t s : systems_) {
      worst = std::fmax(worst, league_[statistic + "_ratio"].at({s, p}));
    }
    return worst;
  }

  const Dataset& league_;
  Indices entries_;
  Indices systems_;
};

constexpr std::string_view kRankRule =
    "A rank is one more than the number of entries that are better by two standard errors.";

// A column for each entry of the group. It is empty if no entry has any text.
std::string BySystemText(const LeagueView& view, const Indices& group, bool is_text, auto text) {
  Table table;
  table.Add(view.BySystem({"", "system", {}, true},
                          [&](std::size_t s) { return view.Name("system", s); }));
  for (const std::size_t p : group) {
    table.Add(view.BySystem({"", view.Name("policy", p), {}, is_text},
                            [&](std::size_t s) { return text(s, p); }));
  }
  return table.columns().size() > 1 ? '\n' + table.Text() : "";
}

// The words of a name stand one above another, so that a dozen entries fit a page.
std::string Stacked(const std::string& name) {
  std::string words = Escaped(name);
  for (std::size_t at = 0; (at = words.find(' ', at)) != std::string::npos;) {
    words.replace(at, 1, "\\\\{}");
  }
  return "\\shortstack{" + words + "}";
}

std::string BySystemLatex(const LeagueView& view, const std::string& statistic,
                          const Indices& group) {
  std::vector<std::string> head{"System"};
  for (const std::size_t p : group) head.push_back(Stacked(view.Name("policy", p)));
  std::string body;
  for (const std::size_t s : view.systems()) {
    std::vector<std::string> values{Escaped(view.Name("system", s))};
    std::vector<std::string> errors{""};
    for (const std::size_t p : group) {
      const auto [value, error] = view.ScoreAt(statistic, {s, p});
      // A power of ten is as much as a narrow column holds.
      const std::size_t e = value.find('e');
      const std::string number = e == std::string::npos
                                     ? Formula(value)
                                     : fmt::format("$10^{{{}}}$", std::stoi(value.substr(e + 1)));
      values.push_back(view.IsBest(statistic, s, p) ? "{\\boldmath" + number + "}" : number);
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
  const LeagueView view(league);
  const auto [horizons, counts] = view.HorizonsAndCounts();
  std::string text = fmt::format(
      "League table\nEach score is a Bellman loss as a multiple of the floor, at T = {} and over "
      "{} trajectories.\nOverall is the geometric mean over the systems. ± is one standard "
      "error.\n{}\n\n{}",
      horizons, counts, kRankRule, view.Ranking(false).Text());
  for (const std::string statistic : {"mean", "median"}) {
    text += fmt::format("\nThe {} on each system. * marks rank 1.\n", statistic);
    for (const Indices& group : view.Groups(kAcross)) {
      text += BySystemText(view, group, false, [&](std::size_t s, std::size_t p) {
        return (view.IsBest(statistic, s, p) ? "*" : "") + view.ScoreAt(statistic, {s, p}).Whole();
      });
    }
  }
  const std::string chosen = BySystemText(view, view.Groups(league.Size("policy")).front(), true,
                                          [&](std::size_t s, std::size_t p) {
                                            return league["chosen"].at<std::string>({s, p});
                                          });
  if (chosen.empty()) return text;
  return text +
         "\nThe settings with the least mean. A sweep is scored on other trajectories than those "
         "that chose.\n" +
         chosen;
}

std::string LeagueLatex(const Dataset& league) {
  constexpr std::size_t kAcross = 12;
  const LeagueView view(league);
  const auto [horizons, counts] = view.HorizonsAndCounts();
  std::string text = Float(
      fmt::format("The Bellman loss as a multiple of the floor, at $T$ = {} and over {} "
                  "trajectories. Overall is the geometric mean over the systems, and $\\pm$ is one "
                  "standard error. {}",
                  horizons, counts, kRankRule),
      view.Ranking(true));
  for (const std::string statistic : {"mean", "median"}) {
    for (const Indices& group : view.Groups(kAcross)) text += BySystemLatex(view, statistic, group);
  }
  return text;
}

}  // namespace regretta::report
