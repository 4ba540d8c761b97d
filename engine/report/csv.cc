#include "engine/report/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/stats/league.h"
#include "engine/stats/sweeps.h"

namespace regretta {
namespace {

constexpr std::array<std::string_view, 4> kCellAxes{"policy", "radius", "direction", "horizon"};
using CellIndices = std::array<std::size_t, kCellAxes.size()>;

std::string Field(double number) { return std::isnan(number) ? "" : fmt::format("{}", number); }
std::string Field(std::int64_t number) { return std::to_string(number); }
std::string Field(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// A variable's value in a cell is at Σ stride · index + offset.
struct CsvColumn {
  std::string heading;
  const Variable* variable = nullptr;
  CellIndices strides{};
  std::size_t offset = 0;

  [[nodiscard]] std::string At(const CellIndices& cell) const {
    std::size_t place = offset;
    for (std::size_t a = 0; a < cell.size(); ++a) place += strides[a] * cell[a];
    return std::visit([&](const auto& values) { return Field(values[place]); }, variable->values);
  }
};

bool IsCellAxis(std::string_view axis) {
  return std::find(kCellAxes.begin(), kCellAxes.end(), axis) != kCellAxes.end();
}

CsvColumn ColumnOf(const Dataset& results, std::string_view name) {
  CsvColumn column{std::string(name), &results[name]};
  const std::vector<std::string_view> axes = AxesOf(SpecOf(name));
  std::size_t stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= results.Size(*axis++)) {
    const auto place = std::find(kCellAxes.begin(), kCellAxes.end(), *axis) - kCellAxes.begin();
    if (IsCellAxis(*axis)) column.strides[place] = stride;
  }
  return column;
}

// The variables that have one value in a cell, the swept keys, the quantiles and θ.
std::vector<CsvColumn> CsvColumns(const Dataset& results) {
  std::vector<CsvColumn> columns;
  for (const VariableSpec& spec : ResultVariables()) {
    const std::vector<std::string_view> axes = AxesOf(spec);
    if (results.Has(spec.name) && std::all_of(axes.begin(), axes.end(), IsCellAxis)) {
      columns.push_back(ColumnOf(results, spec.name));
    }
  }
  for (const auto& [name, variable] : results.variables) {
    if (IsRecorded(name)) columns.push_back(ColumnOf(results, name));
  }
  for (const std::string& name : SweptVariables(results))
    columns.push_back(ColumnOf(results, name));
  for (const VariableSpec& spec : ResultVariables()) {
    const std::string_view name = spec.name;
    if (!results.Has(name) || (spec.axes != "cell quantile" && name != "theta")) continue;
    const Variable& labels = results[AxesOf(spec).back()];
    for (CsvColumn column = ColumnOf(results, name); column.offset < labels.shape[0];
         ++column.offset) {
      const auto heading = [&](const auto& values) {
        return fmt::format("{}_{}", name, values[column.offset]);
      };
      column.heading = std::visit(heading, labels.values);
      columns.push_back(column);
    }
  }
  return columns;
}

// The system and the entry take the place of a cell's first two axes.
std::vector<CsvColumn> LeagueColumns(const Dataset& league) {
  std::vector<CsvColumn> columns;
  for (const VariableSpec& spec : LeagueVariables()) {
    const std::size_t by_entry = spec.axes.ends_with("policy") ? 1 : 0;
    const std::size_t per_system = by_entry == 1 ? league.Size("policy") : 1;
    columns.push_back({std::string(spec.name),
                       &league[spec.name],
                       {spec.axes.starts_with("system") ? per_system : 0, by_entry}});
  }
  return columns;
}

}  // namespace

std::string Csv(const Dataset& results) {
  const bool league = IsLeague(results);
  const std::vector<CsvColumn> columns = league ? LeagueColumns(results) : CsvColumns(results);
  std::string text;
  const auto add_row = [&](auto field) {
    for (const CsvColumn& column : columns) text += field(column) + ',';
    text.back() = '\n';
  };
  add_row([](const CsvColumn& column) { return Field(column.heading); });
  const Variable& cells = results[league ? "mean_ratio" : "bellman_loss_mean"];
  for (std::size_t flat = 0; flat < cells.all().size(); ++flat) {
    const CellIndices cell =
        league ? CellIndices{flat / cells.shape[1], flat % cells.shape[1]} : cells.CellAt(flat);
    add_row([&](const CsvColumn& column) { return column.At(cell); });
  }
  return text;
}

}  // namespace regretta
