#include "engine/report/latex.h"

#include <fmt/format.h>

#include "engine/report/league.h"
#include "engine/report/rows.h"
#include "engine/report/tex.h"
#include "engine/stats/league.h"
#include "engine/stats/warnings.h"

namespace regretta {
namespace report {
namespace {

std::vector<CellIndex> LatexCells(const Dataset& results) {
  constexpr std::size_t kRowsOnAPage = 40;
  std::vector<std::size_t> horizons = ShownHorizons(results);
  if (results["rate_verdict"].all<std::string>().size() * horizons.size() > kRowsOnAPage) {
    horizons = {horizons.back()};
  }
  std::vector<CellIndex> cells;
  for (std::size_t p = 0; p < results.Size("policy"); ++p) {
    for (std::size_t r = 0; r < results.Size("radius"); ++r) {
      for (std::size_t d = 0; d < results.Size("direction"); ++d) {
        for (const std::size_t h : horizons) cells.push_back({p, r, d, h});
      }
    }
  }
  return cells;
}

// Its quantities and headings are LaTeX already.
Table LatexTable(const Dataset& results, const std::vector<CellIndex>& cells) {
  CellRows rows(results, cells);
  rows.Add({"", "Policy", {}, true}, [&](CellIndex cell) {
    const bool first = cell.radius == 0 && cell.direction == 0 && cell.horizon == cells[0].horizon;
    return first ? results["policy"].at<std::string>({cell.policy}) : "";
  });
  if (results.Size("radius") > 1) {
    rows.Add({"", "Radius", {}}, [&](CellIndex cell) {
      return WithError({results["radius"].at({cell.radius}), 0});
    });
  }
  if (results.Size("direction") > 1) {
    rows.Add({"", "Direction", {}}, [](CellIndex cell) { return std::to_string(cell.direction); });
  }
  rows.AddHorizon("$T$");
  rows.AddEstimate("Bellman loss", "Mean", "bellman_loss");
  rows.AddQuantile("Bellman loss", "Median", "bellman_loss", 0.5);
  rows.AddFloor("Floor", "Loss", "Multiple");
  rows.AddEstimate("Regret", "Mean", "regret");
  rows.AddQuantile("Realized regret", "Median", "realized_regret", 0.5);
  return rows.table();
}

std::string Caption(const Dataset& results) {
  std::string caption = Escaped(results.Get("title"));
  if (!caption.empty()) caption += caption.ends_with('.') ? " " : ". ";
  if (IsWhollyExact(results)) return caption + "Every value is exact.";
  caption += fmt::format("Statistics of {} trajectories; $\\pm$ is one standard error.",
                         TrajectoryCounts(results));
  if (results["exact"].Largest() != 0) caption += " A mean without an error is exact.";
  if (results["leapt"].Largest() != 0) {
    caption += " At a horizon marked $\\sim$, long epochs are drawn from their limit law.";
  }
  return caption;
}

}  // namespace
}  // namespace report

std::string Latex(const Dataset& results) {
  if (IsLeague(results)) return report::LeagueLatex(results);
  return report::Float(report::Caption(results),
                       report::LatexTable(results, report::LatexCells(results)));
}

}  // namespace regretta
