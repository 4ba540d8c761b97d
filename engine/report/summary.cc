#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/joined.h"
#include "engine/report/growth.h"
#include "engine/report/league.h"
#include "engine/report/report.h"
#include "engine/report/rows.h"
#include "engine/stats/league.h"
#include "engine/stats/sweeps.h"
#include "engine/stats/warnings.h"

namespace regretta {
namespace report {
namespace {

constexpr std::size_t kMaxShown = 12;  // radii, directions, or policies of a sweep
constexpr const char* kBellmanLoss = "Bellman loss";

std::string Omitted(std::size_t count, std::string_view things) {
  if (count <= kMaxShown) return "";
  return fmt::format("   ... and {} more {}; `regretta summary --csv` lists every cell.\n",
                     count - kMaxShown, things);
}

std::string DirectionName(const Dataset& results, std::size_t d) {
  constexpr std::size_t kMaxNamed = 4;
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < results.Size("parameter"); ++i) {
    const double entry = results["direction_vector"].at({d, i});
    if (std::abs(entry) < 1e-12) continue;
    parts.push_back(fmt::format("{} = {:.3g}", results["parameter"].at<std::string>({i}), entry));
  }
  if (parts.size() > kMaxNamed) return fmt::format("(a mixture of {} parameters)", parts.size());
  return fmt::format("({})", Joined(parts, ", "));
}

std::string RegimeLine(const Dataset& results, bool truth_given) {
  std::string line =
      fmt::format("Regime by the theorem: {}{} at the {} plant", results.Get("regime"),
                  results.Get<std::int64_t>("borderline") != 0 ? " (borderline)" : "",
                  truth_given ? "true" : "nominal");
  if (!truth_given && results.attributes.contains("true_regime")) {
    line += fmt::format(", and {} at the true plant", results.Get("true_regime"));
  }
  return line + ".\n";
}

// A radius or a direction that all tables share is named here, and not in each heading.
std::string TruthLine(const Dataset& results) {
  const double decay = results.Get<double>("decay");
  std::string line =
      decay == 0 ? "The truth is fixed" : fmt::format("The truth shrinks as T^-{:g}", decay);
  if (results.Size("radius") == 1) line += fmt::format(", radius {:g}", results["radius"].at({0}));
  if (results.Size("direction") == 1) line += ", direction " + DirectionName(results, 0);
  return line + ".\n";
}

std::string OwnPlantCounts(const Dataset& results) {
  if (results.Has("change") || !results.Has("redrawn_plants")) return "";
  const std::int64_t redrawn = results["redrawn_plants"].Largest();
  return fmt::format(" The first gain does not stabilize {} of the {} plants.",
                     Grouped(results["unstabilized_plants"].Largest()),
                     Grouped(results["trajectories"].Largest())) +
         (redrawn > 0
              ? fmt::format(" {} more had no optimal gain, and were drawn again.", Grouped(redrawn))
              : "");
}

std::string SamplingLines(const Dataset& results) {
  if (IsWhollyExact(results)) return "Every value is exact.\n";
  std::string text =
      fmt::format("{} trajectories, {} noise, seed {}. ± is one standard error.\n",
                  TrajectoryCounts(results), results.Get("law"), results.Get("seed"));
  if (results.Get("shard") != "0/1") {
    text += fmt::format("This is shard {}. A mean that it cannot give alone is left blank.\n",
                        results.Get("shard"));
    if (results["trajectories"].Largest() == 0 && results.Get<std::int64_t>("complete") != 0) {
      text +=
          "The study has too few trajectories for this shard to get any, but a merge still needs "
          "it.\n";
    }
  }
  if (results["leapt"].Largest() != 0) {
    text += "~ marks a horizon whose long epochs may be leapt, which is an approximation.\n";
  }
  return text;
}

std::string FloorLines(const Dataset& results) {
  if (!results.Has("why_no_floor")) return "";
  const auto& reasons = results["why_no_floor"].all<std::string>();
  std::map<std::string, std::vector<std::string>> names;  // by reason
  for (const Sweep& sweep : SweepsOf(results)) {
    const auto members = std::span(reasons).subspan(sweep.first, sweep.size);
    for (const std::string& reason : std::set(members.begin(), members.end())) {
      names[reason].push_back(sweep.name);
    }
  }
  std::string text;
  for (const auto& [reason, sweeps] : names) {
    const std::string whom = names.size() > 1 ? fmt::format(" for {}", Joined(sweeps, ", ")) : "";
    text += reason.empty() ? "The floor is the least mean loss over plants near the true one, to "
                             "leading order.\n"
                           : fmt::format("There is no floor{}, as {}.\n", whom, reason);
  }
  return text;
}

std::string Preamble(const Dataset& results) {
  const bool truth_given =
      results.attributes.contains("truth_given") && results.Get<std::int64_t>("truth_given") != 0;
  std::string text = results.Get("title").empty() ? "" : results.Get("title") + '\n';
  text += RegimeLine(results, truth_given);
  if (results.attributes.contains("true_plants")) {
    text += results.Get("true_plants") + OwnPlantCounts(results) + '\n';
  } else if (!truth_given) {
    text += TruthLine(results);
  }
  if (results.attributes.contains("prior_knowledge") && !results.Get("prior_knowledge").empty()) {
    text += results.Get("prior_knowledge") + '\n';
  }
  text += FloorLines(results) + SamplingLines(results);
  if (const std::size_t shown = ShownHorizons(results).size(); shown < results.Size("horizon")) {
    text += fmt::format("{} of {} horizons are shown; `regretta summary --csv` lists them all.\n",
                        shown, results.Size("horizon"));
  }
  return text;
}

// The levels that are shown beside the median: all the others if there are few, and else the one
// that is nearest to 95%.
std::vector<double> ShownTails(const Dataset& results) {
  constexpr std::size_t kMaxTails = 3;
  std::vector<double> levels = results["quantile"].all();
  std::erase(levels, 0.5);
  if (levels.size() <= kMaxTails) return levels;
  return {std::ranges::min(levels, {}, [](double level) { return std::abs(level - 0.95); })};
}

// The tables of one policy or sweep at one radius.
class Section {
 public:
  Section(const Dataset& results, const Sweep& sweep, std::size_t radius)
      : results_(results),
        sweep_(sweep),
        last_{sweep.first, radius, 0, results.Size("horizon") - 1} {}

  [[nodiscard]] std::string Text() const {
    if (sweep_.size > 1) return SweepHeading() + BySweptValue() + Omitted(sweep_.size, "settings");
    if (results_.Size("direction") == 1) {
      return PolicyHeading() + ByHorizon() + GrowthLines(results_, last_);
    }
    return PolicyHeading() + WorstCases() + '\n' + ByDirection() +
           Omitted(results_.Size("direction"), "directions");
  }

 private:
  [[nodiscard]] std::string Heading(const std::string& name) const {
    std::string heading = '\n' + name;
    if (results_.Size("radius") > 1) {
      heading += fmt::format(", radius {:g}", results_.At("radius", last_));
    }
    return heading;
  }

  [[nodiscard]] std::string Techniques(CellIndex cell) const {
    const auto& techniques = results_.At<std::string>("techniques", cell);
    return techniques == "none" ? "" : techniques;
  }

  [[nodiscard]] std::string PolicyHeading() const {
    std::string heading = Heading(results_.At<std::string>("policy", last_));
    if (!Techniques(last_).empty()) heading += " [" + Techniques(last_) + "]";
    const auto& settings = results_.At<std::string>("policy_settings", last_);
    return heading + (settings.empty() ? "\n" : fmt::format("\n   {}\n", settings));
  }

  [[nodiscard]] std::string SweepHeading() const {
    return fmt::format("{}: a sweep of {} settings{}{}\n", Heading(sweep_.name), sweep_.size,
                       results_.Size("direction") > 1 ? ", each in its worst direction" : "",
                       sweep_.size > kMaxShown ? ", from the least mean loss up" : "");
  }

  [[nodiscard]] CellIndex InWorstDirection(CellIndex cell) const {
    cell.direction = results_.At<std::int64_t>("worst_case_direction", cell);
    return cell;
  }

  [[nodiscard]] std::vector<CellIndex> Horizons() const {
    std::vector<CellIndex> cells;
    for (const std::size_t h : ShownHorizons(results_)) {
      cells.push_back(InWorstDirection({last_.policy, last_.radius, 0, h}));
    }
    return cells;
  }

  void AddDirection(CellRows& rows) const {
    rows.Add({"", "direction", {}, true}, [&](CellIndex cell) {
      return fmt::format("{} {}", cell.direction, DirectionName(results_, cell.direction));
    });
  }

  void AddLoss(CellRows& rows) const {
    rows.AddEstimate(kBellmanLoss, "mean", "bellman_loss");
    rows.AddQuantile(kBellmanLoss, "median", "bellman_loss", 0.5);
  }

  void AddDifference(CellRows& rows) const {
    if (sweep_.first == 0) return;
    const auto& first = results_["policy"].at<std::string>({0});
    const std::string heading = "minus " + (first.size() <= 20 ? first : "the first policy");
    rows.Add({kBellmanLoss, heading, {}}, [&](CellIndex cell) {
      const Estimate difference = EstimateAt(results_, "difference", cell);
      return std::isfinite(difference.value) ? WithError(difference) : "";
    });
  }

  static void AddFloor(CellRows& rows) { rows.AddFloor("floor", "loss", "multiple"); }

  void AddVerdict(CellRows& rows) const {
    if (results_.Size("horizon") > 1) rows.AddText("growth", "verdict", "rate_verdict");
  }

  [[nodiscard]] std::string ByHorizon() const {
    CellRows rows(results_, Horizons());
    rows.AddHorizon();
    AddLoss(rows);
    for (const double level : ShownTails(results_)) {
      rows.AddQuantile(kBellmanLoss, fmt::format("{:.10g}%", 100 * level), "bellman_loss", level);
    }
    AddDifference(rows);
    AddFloor(rows);
    rows.AddEstimate("regret", "mean", "regret");
    rows.AddEstimate("realized regret", "mean", "realized_regret");
    rows.AddQuantile("realized regret", "median", "realized_regret", 0.5);
    return rows.Text();
  }

  [[nodiscard]] std::string WorstCases() const {
    CellRows rows(results_, Horizons());
    rows.AddHorizon();
    rows.AddEstimate("", "worst mean Bellman loss", "worst_case");
    AddDirection(rows);
    return rows.Text();
  }

  [[nodiscard]] std::string ByDirection() const {
    std::vector<CellIndex> cells(std::min(results_.Size("direction"), kMaxShown), last_);
    for (std::size_t d = 0; d < cells.size(); ++d) cells[d].direction = d;
    CellRows rows(results_, cells);
    AddDirection(rows);
    rows.AddHorizon();
    AddLoss(rows);
    AddDifference(rows);
    AddFloor(rows);
    rows.AddQuantile("realized regret", "median", "realized_regret", 0.5);
    AddVerdict(rows);
    rows.AddEstimate("growth", "exponent", "rate_exponent");
    rows.AddEstimate("slope in ln T", "fitted", "log_slope");
    rows.Add({"slope in ln T", "predicted", {}},
             [&](CellIndex cell) { return ThreeDigits(results_.At("predicted_slope", cell)); });
    return rows.Text();
  }

  [[nodiscard]] std::string BySweptValue() const {
    std::vector<CellIndex> cells;
    for (std::size_t p = sweep_.first; p < sweep_.first + sweep_.size; ++p) {
      cells.push_back(InWorstDirection({p, last_.radius, 0, last_.horizon}));
    }
    if (cells.size() > kMaxShown) {
      const auto loss = [&](CellIndex cell) {
        const double mean = EstimateAt(results_, "bellman_loss", cell).value;
        return std::isnan(mean) ? kInfinity : mean;
      };
      std::stable_sort(cells.begin(), cells.end(),
                       [&](CellIndex a, CellIndex b) { return loss(a) < loss(b); });
      cells.resize(kMaxShown);
    }
    CellRows rows(results_, cells);
    for (const std::string& name : SweptVariables(results_.variables)) {
      rows.Add({"", name.substr(name.find('_') + 1), {}}, [&](CellIndex cell) {
        return WithError({results_.At(name, cell), 0});
      });
    }
    rows.AddHorizon();
    AddLoss(rows);
    AddDifference(rows);
    AddFloor(rows);
    rows.AddEstimate("realized regret", "mean", "realized_regret");
    rows.AddQuantile("realized regret", "median", "realized_regret", 0.5);
    AddVerdict(rows);
    rows.Add({"", "techniques", {}, true}, [&](CellIndex cell) { return Techniques(cell); });
    return rows.Text();
  }

  const Dataset& results_;
  const Sweep& sweep_;
  CellIndex last_;  // the sweep's first policy at the longest horizon
};

// A file may come from anyone, and its text must not steer a terminal.
std::string WithoutControls(std::string text) {
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7F; };
  std::replace_if(text.begin(), text.end(), is_control, '?');
  return text;
}

}  // namespace
}  // namespace report

std::string Summary(const Dataset& results) {
  if (IsLeague(results)) return report::WithoutControls(report::LeagueText(results));
  std::string text = report::Preamble(results);
  for (const Sweep& sweep : SweepsOf(results)) {
    for (std::size_t r = 0; r < std::min(results.Size("radius"), report::kMaxShown); ++r) {
      text += report::Section(results, sweep, r).Text();
    }
    text += report::Omitted(results.Size("radius"), "radii");
  }
  return report::WithoutControls(std::move(text));
}

}  // namespace regretta
