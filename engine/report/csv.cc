#include "engine/report/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/stats/league.h"
#include "engine/stats/sweeps.h"

namespace regretta {
namespace {

// The axes along which the rows go, and a row's index on each.
using Axes = std::vector<std::string_view>;
using Indices = std::vector<std::size_t>;

std::string Field(double number) { return std::isnan(number) ? "" : fmt::format("{}", number); }
std::string Field(std::int64_t number) { return std::to_string(number); }
std::string Field(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// A variable's value in a row is at Σ stride · index + offset.
struct CsvColumn {
  std::string heading;
  const Variable* variable = nullptr;
  Indices strides = {};
  std::size_t offset = 0;

  [[nodiscard]] std::string At(const Indices& row) const {
    std::size_t place = offset;
    for (std::size_t a = 0; a < row.size(); ++a) place += strides[a] * row[a];
    return std::visit([&](const auto& values) { return Field(values[place]); }, variable->values);
  }
};

CsvColumn ColumnOf(const Dataset& results, const Axes& rows, std::string_view name) {
  CsvColumn column{std::string(name), &results[name], Indices(rows.size())};
  const Axes axes = AxesOf(SpecOf(name));
  std::size_t stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= results.Size(*axis++)) {
    const std::size_t place = std::ranges::find(rows, *axis) - rows.begin();
    if (place < rows.size()) column.strides[place] = stride;
  }
  return column;
}

// The variables that have one value in a row, the swept keys, the quantiles and θ.
std::vector<CsvColumn> CsvColumns(const Dataset& results, const Axes& rows) {
  const auto specs = IsLeague(results) ? LeagueVariables() : ResultVariables();
  const auto is_of_rows = [&](std::string_view axis) { return std::ranges::count(rows, axis) > 0; };
  std::vector<CsvColumn> columns;
  const auto add = [&](std::string_view name) { columns.push_back(ColumnOf(results, rows, name)); };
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
      const auto label = [k](const auto& values) { return fmt::format("_{}", values[k]); };
      add(spec.name);
      columns.back().heading += std::visit(label, labels.values);
      columns.back().offset = k;
    }
  }
  return columns;
}

}  // namespace

std::string Csv(const Dataset& results) {
  const std::string_view score = IsLeague(results) ? "mean_ratio" : "bellman_loss_mean";
  const Indices& shape = results[score].shape;
  const std::vector<CsvColumn> columns = CsvColumns(results, AxesOf(SpecOf(score)));
  std::string text;
  const auto add_row = [&](auto field) {
    for (const CsvColumn& column : columns) text += field(column) + ',';
    text.back() = '\n';
  };
  add_row([](const CsvColumn& column) { return Field(column.heading); });
  Indices row(shape.size());
  for (std::size_t flat = 0; flat < results[score].all().size(); ++flat) {
    for (std::size_t a = row.size(), rest = flat; a-- > 0; rest /= shape[a])
      row[a] = rest % shape[a];
    add_row([&](const CsvColumn& column) { return column.At(row); });
  }
  return text;
}

}  // namespace regretta
