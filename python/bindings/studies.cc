// Matrices arrive as plain arrays, since pybind11's conversions to Eigen crash under NumPy 2 before
// pybind11 2.12.
#include <utility>

#include "engine/analysis/analysis.h"
#include "engine/study/read.h"
#include "python/bindings/bindings.h"

namespace regretta::python {
namespace {

Needs NeedsOf(bool system_only) { return system_only ? Needs::kSystem : Needs::kEverything; }

BoundStudy Read(const std::filesystem::path& path, bool system_only) {
  return {WithoutGil([&] { return ReadCheckedStudy(path, NeedsOf(system_only)); })};
}

// The text has no name, so that messages give no line of a file that the user never wrote.
BoundStudy Parse(std::string text, bool system_only,
                 const std::map<std::size_t, py::object>& factories,
                 const std::optional<Array<double>>& samples) {
  BoundStudy bound;
  Study supplied;
  for (const auto& [table, factory] : factories) {
    supplied.policies.resize(table + 1);
    AttachFactory(factory, bound.policy_threads, supplied.policies[table]);
    auto& [digest, unreadable] = supplied.policies[table].fingerprint;
    std::tie(digest, unreadable) =
        factory.attr("fingerprint").cast<std::pair<std::string, std::string>>();
  }
  if (samples)
    supplied.noise.samples =
        Matrix::Map(samples->data(), samples->shape(1), samples->shape(0)).transpose();
  bound.checked = WithoutGil([&] {
    return ParseCheckedStudy(std::move(text), "", NeedsOf(system_only), std::move(supplied));
  });
  return bound;
}

std::string AnalyzeAsJson(const BoundStudy& bound, const std::optional<Array<double>>& theta) {
  std::optional<Vector> at;
  if (theta) at = Vector::Map(theta->data(), theta->size());
  return WithoutGil([&] { return AnalysisJson(Analyze(bound.checked, at)); });
}

}  // namespace

void BindStudies(py::module_& module) {
  const py::class_<BoundStudy> opaque(module, "Study");
  module.def("read_document", ReadPlainToml);
  module.def("read_study", Read);
  module.def("parse_study", Parse);
  module.def("analyze", AnalyzeAsJson);
}

}  // namespace regretta::python
