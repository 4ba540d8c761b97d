#include "engine/report/rows.h"

#include <algorithm>

#include "engine/stats/warnings.h"

namespace regretta::report {

Estimate EstimateAt(const Dataset& results, const std::string& name, CellIndex cell) {
  if (!results.Has(name + "_stderr")) return {};
  const auto [p, r, d, h] = cell;
  const Variable& errors = results[name + "_stderr"];
  const std::size_t at =
      errors.shape.size() == 3 ? errors.Offset({p, r, d}) : errors.Offset({p, r, d, h});
  return {results[results.Has(name + "_mean") ? name + "_mean" : name].all()[at], errors.all()[at]};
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
  table_.Add(std::move(column));
}

void CellRows::AddHorizon(std::string heading) {
  Add({"", std::move(heading), {}}, [&](CellIndex cell) {
    const auto [p, r, d, h] = cell;
    const bool leapt = results_["leapt"].at<std::int64_t>({p, r, d, h}) != 0;
    return (leapt ? "~" : "") + Grouped(results_["horizon"].at<std::int64_t>({h}));
  });
}

void CellRows::AddEstimate(std::string quantity, std::string heading, const std::string& name) {
  Add({std::move(quantity), std::move(heading), {}},
      [&](CellIndex cell) { return WithError(EstimateAt(results_, name, cell)); });
}

void CellRows::AddFloor(const std::string& quantity, std::string heading,
                        std::string multiple_heading) {
  if (!results_.Has("loss_floor")) return;
  const auto floor = [&](CellIndex cell) {
    return results_["loss_floor"].at({cell.policy, cell.radius, cell.direction, cell.horizon});
  };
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
    const auto [p, r, d, h] = cell;
    return ThreeDigits(results_[name + "_quantile"].at({p, r, d, h, q}));
  });
}

}  // namespace regretta::report
