#include "engine/report/rows.h"

#include <algorithm>

#include "engine/stats/warnings.h"

namespace regretta::report {

Estimate EstimateAt(const Dataset& results, const std::string& name, CellIndex cell) {
  if (!results.Has(name + "_stderr")) return {};
  return {results.At(results.Has(name + "_mean") ? name + "_mean" : name, cell),
          results.At(name + "_stderr", cell)};
}

std::vector<std::size_t> ShownHorizons(const Dataset& results) {
  constexpr std::size_t kMaxShownWhole = 16;
  constexpr double kGaps = 10;
  const auto& horizons = results["horizon"].all<std::int64_t>();
  const auto T = [&](std::size_t h) { return static_cast<double>(horizons[h]); };
  const std::size_t last = horizons.size() - 1;
  const double ratio = last < kMaxShownWhole ? 1 : std::pow(T(last) / T(0), 1 / kGaps);
  std::vector<std::size_t> shown{last};
  for (std::size_t h = last; h-- > 0;) {
    if (h == 0 || T(h) * ratio <= T(shown.back())) shown.push_back(h);
  }
  return {shown.rbegin(), shown.rend()};
}

void CellRows::Add(Column column, const std::function<std::string(CellIndex)>& entry) {
  for (const CellIndex cell : cells_) column.entries.push_back(entry(cell));
  Table::Add(std::move(column));
}

void CellRows::AddText(std::string quantity, std::string heading, std::string_view name) {
  Add({std::move(quantity), std::move(heading), {}, true},
      [&](CellIndex cell) { return results_.At<std::string>(name, cell); });
}

void CellRows::AddHorizon(std::string heading) {
  Add({"", std::move(heading), {}}, [&](CellIndex cell) {
    const bool leapt = results_.At<std::int64_t>("leapt", cell) != 0;
    return (leapt ? "~" : "") + Grouped(results_.At<std::int64_t>("horizon", cell));
  });
}

void CellRows::AddEstimate(std::string quantity, std::string heading, const std::string& name) {
  Add({std::move(quantity), std::move(heading), {}},
      [&](CellIndex cell) { return WithError(EstimateAt(results_, name, cell)); });
}

void CellRows::AddFloor(const std::string& quantity, std::string heading,
                        std::string multiple_heading) {
  if (!results_.Has("loss_floor")) return;
  const auto floor = [&](CellIndex cell) { return results_.At("loss_floor", cell); };
  Add({quantity, std::move(heading), {}}, [&](CellIndex cell) { return ThreeDigits(floor(cell)); });
  Add({quantity, std::move(multiple_heading), {}}, [&](CellIndex cell) {
    // The floor has three digits, so more of the multiple would mislead.
    const double mean = EstimateAt(results_, "bellman_loss", cell).value;
    return floor(cell) > 0 ? ThreeDigits(mean / floor(cell)) : "";
  });
}

void CellRows::AddQuantile(std::string quantity, std::string heading, const std::string& name,
                           double level) {
  if (!results_.Has(name + "_quantile")) return;
  const std::vector<double>& levels = results_["quantile"].all();
  const std::size_t q = std::find(levels.begin(), levels.end(), level) - levels.begin();
  if (q == levels.size()) return;
  Add({std::move(quantity), std::move(heading), {}}, [&](CellIndex cell) {
    return ThreeDigits(results_.At(name + "_quantile", cell.WithOther(q)));
  });
}

}  // namespace regretta::report
