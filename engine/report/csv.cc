#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/report/report.h"
#include "engine/stats/league.h"
#include "engine/stats/sweeps.h"

namespace regretta {
namespace {

std::string Field(double number) { return std::isnan(number) ? "" : fmt::format("{}", number); }
std::string Field(std::int64_t number) { return std::to_string(number); }
std::string Field(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

struct CsvColumn {
  std::string heading;
  const Variable* variable = nullptr;
  std::size_t entry = 0;  // of the axis `quantile` or `parameter`, if the variable has one
};

// The variables that have one value in a row, the swept keys, the quantiles and θ.
std::vector<CsvColumn> CsvColumns(const Dataset& results) {
  const auto specs = IsLeague(results) ? LeagueVariables() : ResultVariables();
  const auto rows = AxesOf(SpecOf(IsLeague(results) ? "mean_ratio" : "bellman_loss_mean"));
  const auto is_of_rows = [&](std::string_view axis) { return std::ranges::count(rows, axis) > 0; };
  std::vector<CsvColumn> columns;
  const auto add = [&](std::string_view name) {
    columns.push_back({std::string(name), &results[name]});
  };
  for (const VariableSpec& spec : specs) {
    if (results.Has(spec.name) && std::ranges::all_of(AxesOf(spec), is_of_rows)) add(spec.name);
  }
  for (const auto& [name, variable] : results.variables) {
    if (IsRecorded(name)) add(name);
  }
  for (const std::string& name : SweptVariables(results.variables)) add(name);
  for (const VariableSpec& spec : specs) {
    if (!results.Has(spec.name) || (spec.axes != "cell quantile" && spec.name != "theta")) continue;
    const Variable& labels = results[AxesOf(spec).back()];
    for (std::size_t k = 0; k < labels.shape[0]; ++k) {
      const auto heading = [&](const auto& values) {
        return fmt::format("{}_{}", spec.name, values[k]);
      };
      columns.push_back({std::visit(heading, labels.values), &results[spec.name], k});
    }
  }
  return columns;
}

}  // namespace

std::string Csv(const Dataset& results) {
  const std::vector<CsvColumn> columns = CsvColumns(results);
  std::string text;
  const auto add_row = [&](auto field) {
    for (const CsvColumn& column : columns) text += field(column) + ',';
    text.back() = '\n';
  };
  add_row([](const CsvColumn& column) { return Field(column.heading); });
  for (std::size_t s = 0; s < (IsLeague(results) ? results.Size("system") : 1); ++s) {
    for (const CellIndex cell : results.Cells()) {
      add_row([&](const CsvColumn& column) {
        const std::size_t at = column.variable->Offset(cell.WithOther(s + column.entry));
        return std::visit([&](const auto& values) { return Field(values[at]); },
                          column.variable->values);
      });
    }
  }
  return text;
}

}  // namespace regretta
