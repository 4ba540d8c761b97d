// Policies written in Python, behind the engine's batch interface. The engine calls them, copies
// their factories and destroys them on its own threads, which do not hold the GIL.
#include <algorithm>
#include <utility>

#include "python/bindings/bindings.h"

namespace regretta::python {
namespace {

// A Python object that any thread may copy, call and drop.
class SharedObject {
 public:
  SharedObject(py::object object, std::shared_ptr<PolicyThreads> threads)
      : object_(new py::object(std::move(object)),
                [](py::object* last) {
                  const py::gil_scoped_acquire gil;
                  delete last;
                }),
        threads_(std::move(threads)) {}

  // Calls use(object) with the GIL, during which Job::InterruptPolicies can reach this thread.
  auto With(auto use) const {
    const py::gil_scoped_acquire gil;
    const Interruptible scope(*threads_);
    return use(*object_);
  }

  [[nodiscard]] SharedObject operator()(const Batch& batch) const {
    return With([&](const py::object& factory) {
      return SharedObject(
          factory(py::cast(batch, py::return_value_policy::copy), batch.seeds.front()), threads_);
    });
  }

 private:
  class Interruptible {
   public:
    explicit Interruptible(PolicyThreads& threads) : threads_(threads) { threads_.insert(id_); }
    Interruptible(const Interruptible&) = delete;
    ~Interruptible() {
      threads_.erase(id_);
      PyThreadState_SetAsyncExc(id_, nullptr);  // one that came too late must not hit other code
    }

   private:
    PolicyThreads& threads_;
    unsigned long id_ = PyThread_get_thread_ident();
  };

  std::shared_ptr<py::object> object_;
  std::shared_ptr<PolicyThreads> threads_;
};

// A copy, so that the policy may keep it.
Array<double> CopyOf(std::span<const double> values, std::vector<py::ssize_t> shape) {
  return Array<double>(std::move(shape), values.data());
}

// The drivers have checked the shape.
void CopyInto(const py::handle& array, std::span<double> values) {
  std::copy_n(array.cast<Array<double>>().data(), values.size(), values.begin());
}

void CopyInto(const py::handle& arrays, Recorded& record) {
  for (const auto& [name, array] : arrays.cast<py::dict>()) {
    const auto values = array.cast<Array<double>>();
    record[name.cast<std::string>()].assign(values.data(), values.data() + values.size());
  }
}

void CopyInto(const py::tuple& arrays, const BatchAction& action) {
  CopyInto(arrays[0], action.gain);
  CopyInto(arrays[1], action.exploration_std);
  if (!arrays[2].is_none()) CopyInto(arrays[2], action.estimate);
  if (!arrays[3].is_none()) CopyInto(arrays[3], action.exploration);
  CopyInto(arrays[4], action.record);
}

// A, B, Q, R, W, the first gain and x0. A matrix that is empty becomes None.
py::tuple ArraysOf(const Context& context) {
  const auto array = [](const Matrix& X) -> py::object {
    if (X.size() == 0) return py::none();
    const Matrix rows = X.transpose();
    return Array<double>({X.rows(), X.cols()}, rows.data());
  };
  const auto& [A, B, Q, R, W, gain, x0] = context;
  return py::make_tuple(array(A), array(B), array(Q), array(R), array(W), array(gain),
                        Array<double>(x0.size(), x0.data()));
}

class PythonEpochPolicy : public EpochPolicy {
 public:
  PythonEpochPolicy(const SharedObject& factory, const Batch& batch)
      : driver_(factory(batch)),
        count_(batch.count),
        nx_(batch.states),
        nz_(batch.states + batch.inputs),
        triggered_(batch.triggered) {}

  void Start(const BatchAction& first) override {
    driver_.With([&](const py::object& driver) { CopyInto(driver.attr("start")(), first); });
  }

  void Update(const BatchData& data, const BatchAction& next) override {
    driver_.With([&](const py::object& driver) {
      const py::object steps =
          triggered_ ? Array<std::int64_t>(count_, data.lengths.data()) : py::cast(data.steps);
      CopyInto(
          driver.attr("update")(data.epoch, steps, CopyOf(data.zz, {count_, nz_, nz_}),
                                CopyOf(data.xz, {count_, nx_, nz_}),
                                CopyOf(data.xx, {count_, nx_, nx_}), CopyOf(data.x, {count_, nx_})),
          next);
    });
  }

 private:
  SharedObject driver_;
  py::ssize_t count_;
  py::ssize_t nx_;
  py::ssize_t nz_;
  bool triggered_;
};

class PythonStepPolicy : public StepPolicy {
 public:
  PythonStepPolicy(const SharedObject& factory, const Batch& batch)
      : driver_(factory(batch)), count_(batch.count), nx_(batch.states), nu_(batch.inputs) {}

  void WarmUp(std::int64_t steps, std::span<const double> x, std::span<const double> u) override {
    driver_.With([&](const py::object& driver) {
      driver.attr("warm_up")(CopyOf(x, {count_, steps + 1, nx_}), CopyOf(u, {count_, steps, nu_}));
    });
  }

  void Act(std::int64_t t, std::span<const double> x, std::span<double> u) override {
    driver_.With([&](const py::object& driver) {
      CopyInto(driver.attr("act")(t, CopyOf(x, {count_, nx_})), u);
    });
  }

  void Record(std::int64_t t, Recorded& values) override {
    driver_.With([&](const py::object& driver) { CopyInto(driver.attr("record")(t), values); });
  }

 private:
  SharedObject driver_;
  py::ssize_t count_;
  py::ssize_t nx_;
  py::ssize_t nu_;
};

}  // namespace

void AttachFactory(const py::object& factory, std::shared_ptr<PolicyThreads> threads,
                   Policy& policy) {
  const SharedObject shared(factory, std::move(threads));
  if (factory.attr("each_step").cast<bool>()) {
    policy.step_policy = [shared](const Batch& batch) {
      return std::make_unique<PythonStepPolicy>(shared, batch);
    };
  } else {
    policy.epoch_policy = [shared](const Batch& batch) {
      return std::make_unique<PythonEpochPolicy>(shared, batch);
    };
  }
}

void BindPolicies(py::module_& module) {
  py::class_<Batch>(module, "Batch")
      .def_readonly("count", &Batch::count)
      .def_readonly("states", &Batch::states)
      .def_readonly("inputs", &Batch::inputs)
      .def_readonly("parameters", &Batch::parameters)
      .def_readonly("options", &Batch::options)
      .def_property_readonly("context", [](const Batch& batch) { return ArraysOf(batch.context); });
}

}  // namespace regretta::python
