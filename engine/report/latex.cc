#include <fmt/format.h>

#include <algorithm>

#include "engine/report/league.h"
#include "engine/report/report.h"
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
  std::vector<CellIndex> cells = results.Cells();
  std::erase_if(
      cells, [&](CellIndex cell) { return !std::ranges::binary_search(horizons, cell.horizon); });
  return cells;
}

// Its quantities and headings are LaTeX already.
CellRows LatexTable(const Dataset& results, const std::vector<CellIndex>& cells) {
  CellRows rows(results, cells);
  rows.Add({"", "Policy", {}, true}, [&](CellIndex cell) {
    const bool first = cell.radius == 0 && cell.direction == 0 && cell.horizon == cells[0].horizon;
    return first ? results.At<std::string>("policy", cell) : "";
  });
  if (results.Size("radius") > 1) {
    rows.Add({"", "Radius", {}}, [&](CellIndex cell) {
      return WithError({results.At("radius", cell), 0});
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
  return rows;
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
