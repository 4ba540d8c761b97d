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

// An array that may be too long for text. With three axes it is a stack.
void Supply(const std::string& key, const Array<double>& array, Study& study) {
  if (array.ndim() == 2) {
    study.noise.samples = RowMajorMatrix::Map(array.data(), array.shape(0), array.shape(1));
    return;
  }
  Stacked& stack = key == "A"       ? study.truth.A_stack
                   : key == "B"     ? study.truth.B_stack
                   : key == "theta" ? study.truth.theta_stack
                                    : study.noise.recordings;
  stack = {{array.data(), array.data() + array.size()}, array.shape(1), array.shape(2)};
}

// The text has no name, so that messages give no line of a file that the user never wrote.
BoundStudy Parse(std::string text, bool system_only,
                 const std::map<std::size_t, py::object>& factories,
                 const std::map<std::string, Array<double>>& arrays) {
  BoundStudy bound;
  Study supplied;
  for (const auto& [table, factory] : factories) {
    supplied.policies.resize(table + 1);
    AttachFactory(factory, bound.policy_threads, supplied.policies[table]);
    auto& [digest, unreadable] = supplied.policies[table].fingerprint;
    std::tie(digest, unreadable) =
        factory.attr("fingerprint").cast<std::pair<std::string, std::string>>();
  }
  for (const auto& [key, array] : arrays) Supply(key, array, supplied);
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
