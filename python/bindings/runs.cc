#include <atomic>
#include <chrono>
#include <utility>

#include "engine/api/run.h"
#include "engine/api/trace.h"
#include "python/bindings/bindings.h"

namespace regretta::python {
namespace {

using Seconds = std::chrono::duration<double>;
using OnText = std::function<void(const std::string&)>;

// Work on one study, which one Python thread waits for and another may stop.
class Job {
 public:
  explicit Job(BoundStudy study) : bound_(std::move(study)) {}

  py::tuple Run(std::filesystem::path output, int threads, bool force, bool replace,
                std::optional<double> time_limit, double checkpoint_every,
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
    options.interrupt = &stopped_;
    const auto load = [&] { return bound_.checked; };
    return ToPython(WithoutGil([&] { return regretta::Run(load, options); }));
  }

  py::tuple Trace(std::int64_t trajectory, std::optional<double> radius, std::int64_t direction,
                  std::optional<std::int64_t> horizon, std::filesystem::path output, bool force) {
    const TraceOptions options{.trajectory = trajectory,
                               .radius = radius,
                               .direction = direction,
                               .horizon = horizon,
                               .output = std::move(output),
                               .force = force,
                               .interrupt = &stopped_};
    try {
      return ToPython(WithoutGil([&] { return regretta::Trace(bound_.checked, options); }));
    } catch (const std::runtime_error&) {
      if (!stopped_) throw;
      return ToPython({});  // as from a run that was stopped before it had any results
    }
  }

  void Stop() { stopped_ = true; }

  // Raises KeyboardInterrupt in each running policy, as Python itself does only in its main thread.
  void InterruptPolicies() const {
    for (const unsigned long thread : *bound_.policy_threads) {
      PyThreadState_SetAsyncExc(thread, PyExc_KeyboardInterrupt);
    }
  }

 private:
  BoundStudy bound_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

void BindRuns(py::module_& module) {
  using py::arg;
  py::class_<Progress>(module, "Progress")
      .def_readonly("stage", &Progress::stage)
      .def_readonly("done", &Progress::done)
      .def_readonly("total", &Progress::total);
  py::class_<Job>(module, "Job")
      .def(py::init<BoundStudy>())
      .def("run", &Job::Run, arg("output"), arg("threads"), arg("force"), arg("replace"),
           arg("time_limit"), arg("checkpoint_every"), arg("shard"), arg("simd"), arg("on_warning"),
           arg("on_note"), arg("on_progress"))
      .def("trace", &Job::Trace, arg("trajectory"), arg("radius"), arg("direction"), arg("horizon"),
           arg("output"), arg("force"))
      .def("stop", &Job::Stop)
      .def("interrupt_policies", &Job::InterruptPolicies);
}

}  // namespace regretta::python
