// Datasets to and from Python, and what the library makes of them.
#include <fmt/format.h>

#include <stdexcept>
#include <type_traits>
#include <utility>

#include "engine/api/run.h"
#include "engine/joined.h"
#include "engine/report/report.h"
#include "engine/stats/league.h"
#include "python/bindings/bindings.h"

namespace regretta::python {
namespace {

// Numbers move into the array without a copy.
template <class T>
py::object ToArray(std::vector<T> values, const std::vector<std::size_t>& shape) {
  if constexpr (std::is_same_v<T, std::string>) {
    return py::module_::import("numpy").attr("array")(values, "str").attr("reshape")(shape);
  } else {
    auto* owned = new std::vector<T>(std::move(values));
    const py::capsule owner(owned, [](void* last) { delete static_cast<std::vector<T>*>(last); });
    return Array<T>(shape, owned->data(), owner);
  }
}

template <class T>
std::vector<T> ToVector(const py::array& array) {
  return array.attr("ravel")().attr("tolist")().cast<std::vector<T>>();
}

Variable::Values ValuesOf(const py::array& array, ValueType type) {
  if (type == ValueType::kReal) return ToVector<double>(array);
  if (type == ValueType::kInteger) return ToVector<std::int64_t>(array);
  return ToVector<std::string>(array);
}

void SetVariable(std::string_view name, const py::handle& variable, Dataset& dataset) {
  const VariableSpec& spec = SpecOf(name);
  if (!py::list(variable.attr("dims")).equal(py::cast(AxesOf(spec)))) {
    throw std::out_of_range(
        fmt::format("{} must have the axes {}", name, Joined(AxesOf(spec), ", ")));
  }
  dataset.Set(name, ValuesOf(variable.attr("values"), spec.type));
}

// Leaves out whatever the user has added.
Dataset FromXarray(const py::object& results) {
  const py::dict variables = results.attr("variables");
  const py::dict attributes = results.attr("attrs");
  Dataset dataset;
  const bool is_league = variables.contains("overall_mean_ratio");
  for (const VariableSpec& spec : is_league ? LeagueVariables() : ResultVariables()) {
    const py::str name(spec.name);
    if (variables.contains(name)) SetVariable(spec.name, variables[name], dataset);
  }
  for (const auto& [key, variable] : variables) {
    const std::string name = py::str(key);
    if (IsSweptKey(name) && py::isinstance<py::array_t<double>>(variable.attr("values"))) {
      SetVariable(name, variable, dataset);
    }
  }
  for (const AttributeSpec& spec : ResultAttributes()) {
    const py::str name(spec.name);
    if (!attributes.contains(name)) continue;
    std::visit([&](const auto& list) { dataset.attributes.emplace(spec.name, list.at(0)); },
               ValuesOf(attributes[name], spec.type));
  }
  return dataset;
}

std::string Report(const py::object& dataset, bool latex) {
  static constexpr std::string_view kRefusal =
      "A summary needs one run's whole results, but {}. For joined results or a part of them, use "
      "regretta.table.";
  try {
    const Dataset results = FromXarray(dataset);
    return latex ? Latex(results) : Summary(results);
  } catch (const std::out_of_range& error) {
    throw InputError(fmt::format(kRefusal, error.what()));
  } catch (const py::cast_error&) {
    throw InputError(fmt::format(kRefusal, "these have gaps in their counts or names"));
  }
}

// Each run comes with a name for messages.
py::object LeagueOf(const std::vector<std::pair<std::string, py::object>>& runs) {
  std::vector<NamedResults> named;
  try {
    for (const auto& [name, results] : runs) named.push_back({name, FromXarray(results)});
    return ToXarray(League(named));
  } catch (const std::out_of_range& error) {
    throw InputError(
        fmt::format("A league needs results with all their axes, but {}.", error.what()));
  }
}

}  // namespace

py::object ToXarray(Dataset dataset) {
  py::dict variables;
  py::dict coordinates;
  for (auto& entry : dataset.variables) {
    const VariableSpec& spec = dataset.Spec(entry.first);
    Variable& variable = entry.second;
    const py::object array = std::visit(
        [&](auto& values) { return ToArray(std::move(values), variable.shape); }, variable.values);
    (IsSweptKey(entry.first) ? coordinates : variables)[py::str(entry.first)] =
        py::make_tuple(AxesOf(spec), array, py::dict(py::arg("long_name") = spec.meaning));
  }
  return py::module_::import("xarray").attr("Dataset")(variables, coordinates, dataset.attributes);
}

void BindResults(py::module_& module) {
  module.def("axes_of",
             [](std::string_view name, bool in_trace) { return AxesOf(SpecOf(name, in_trace)); });
  module.def("read_results", [](const std::filesystem::path& path) {
    return ToXarray(WithoutGil([&] { return ReadResults(path); }));
  });
  module.def("summary", Report);
  module.def("league", LeagueOf);
}

}  // namespace regretta::python
