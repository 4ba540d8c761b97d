// Reading, analyzing and running a study. Matrices arrive as plain arrays, since pybind11's
// conversions to Eigen crash under NumPy 2 before pybind11 2.12.
#include <utility>

#include "engine/api/run.h"
#include "engine/api/trace.h"
#include "engine/describe/analysis.h"
#include "python/bindings/bindings.h"

namespace regretta::python {
namespace {

using Seconds = std::chrono::duration<double>;
using OnText = std::function<void(const std::string&)>;

Needs NeedsOf(bool system_only) { return system_only ? Needs::kSystem : Needs::kEverything; }

std::unique_ptr<BoundStudy> Read(const std::filesystem::path& path, bool system_only) {
  auto study = std::make_unique<BoundStudy>();
  study->checked = WithoutGil([&] { return ReadCheckedStudy(path, NeedsOf(system_only)); });
  return study;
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
std::unique_ptr<BoundStudy> Parse(std::string text, bool system_only, const py::dict& factories,
                                  const std::map<std::string, Array<double>>& arrays) {
  auto study = std::make_unique<BoundStudy>();
  study->factories = factories;
  Study supplied;
  for (const auto& [table, factory] : factories) {
    supplied.policies.resize(table.cast<std::size_t>() + 1);
    AttachFactory(factory, *study, supplied.policies.back());
  }
  for (const auto& [key, array] : arrays) Supply(key, array, supplied);
  study->checked = WithoutGil([&] {
    return ParseCheckedStudy(std::move(text), "", NeedsOf(system_only), std::move(supplied));
  });
  return study;
}

std::string AnalyzeAsJson(const BoundStudy& study, const std::optional<Array<double>>& theta) {
  std::optional<Vector> at;
  if (theta) at = Vector::Map(theta->data(), theta->size());
  return WithoutGil([&] { return AnalysisJson(Analyze(study.checked, at)); });
}

py::object RunStudy(const BoundStudy& study, std::filesystem::path output, int threads, bool force,
                    bool replace, std::optional<double> time_limit, double checkpoint_every,
                    std::pair<int, int> shard, std::string simd, OnText on_warning, OnText on_note,
                    std::function<void(Progress)> on_progress) {
  RunOptions options;
  options.output = std::move(output);
  options.threads = threads;
  options.force = force;
  options.replace = replace;
  if (time_limit) options.time_limit = Seconds(*time_limit);
  options.checkpoint_every = Seconds(checkpoint_every);
  options.shard = {shard.first, shard.second};
  options.simd = std::move(simd);
  options.on_warning = std::move(on_warning);
  options.on_note = std::move(on_note);
  options.on_progress = std::move(on_progress);
  options.interrupt = &study.stopped;
  const auto load = [&] { return study.checked; };
  return ToXarray(WithoutGil([&] { return Run(load, options); }));
}

py::object TraceStudy(const BoundStudy& study, std::int64_t trajectory,
                      std::optional<double> radius, std::int64_t direction,
                      std::optional<std::int64_t> horizon, std::filesystem::path output,
                      bool force) {
  const TraceOptions options{.trajectory = trajectory,
                             .radius = radius,
                             .direction = direction,
                             .horizon = horizon,
                             .output = std::move(output),
                             .force = force,
                             .interrupt = &study.stopped};
  try {
    return ToXarray(WithoutGil([&] { return Trace(study.checked, options); }));
  } catch (const std::runtime_error&) {
    if (!study.stopped) throw;
    return ToXarray({});  // as from a run that was stopped before it had any results
  }
}

// Raises KeyboardInterrupt in each running policy, as Python itself does only in its main thread.
void InterruptPolicies(const BoundStudy& study) {
  for (const unsigned long thread : study.policy_threads) {
    PyThreadState_SetAsyncExc(thread, PyExc_KeyboardInterrupt);
  }
}

}  // namespace

void BindStudies(py::module_& module) {
  using py::arg;
  py::class_<Progress>(module, "Progress")
      .def_readonly("stage", &Progress::stage)
      .def_readonly("done", &Progress::done)
      .def_readonly("total", &Progress::total);
  py::class_<BoundStudy>(module, "Study")
      .def("analyze", AnalyzeAsJson)
      .def("run", RunStudy, arg("output"), arg("threads"), arg("force"), arg("replace"),
           arg("time_limit"), arg("checkpoint_every"), arg("shard"), arg("simd"), arg("on_warning"),
           arg("on_note"), arg("on_progress"))
      .def("trace", TraceStudy, arg("trajectory"), arg("radius"), arg("direction"), arg("horizon"),
           arg("output"), arg("force"))
      .def("stop", [](BoundStudy& study) { study.stopped = true; })
      .def("interrupt_policies", InterruptPolicies);
  module.def("read_document", ReadPlainToml);
  module.def("read_study", Read);
  module.def("parse_study", Parse);
}

}  // namespace regretta::python
