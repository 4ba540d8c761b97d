// Policies written in Python, behind the engine's batch interface. The engine makes, calls and
// destroys each on one of its own threads, which does not hold the GIL.
#include <algorithm>
#include <utility>

#include "python/bindings/bindings.h"

namespace regretta::python {
namespace {

// Holds the GIL for a call into a policy, during which the study can interrupt this thread.
class Call {
 public:
  explicit Call(BoundStudy& study) : study_(study) { study_.policy_threads.push_back(thread_); }
  ~Call() {
    std::erase(study_.policy_threads, thread_);
    // An interruption that came too late must not hit other code.
    if (study_.stopped) PyThreadState_SetAsyncExc(thread_, nullptr);
  }

 private:
  py::gil_scoped_acquire gil_;
  BoundStudy& study_;
  unsigned long thread_ = PyThread_get_thread_ident();
};

// A copy, so that the policy may keep it.
template <class T>
Array<T> CopyOf(const T* values, std::vector<py::ssize_t> shape) {
  Array<T> copy = NewArray<T>(std::move(shape));
  std::copy_n(values, copy.size(), copy.mutable_data());
  return copy;
}

py::object CopyOrNone(const RowMajorMatrix& X) {
  if (X.size() == 0) return py::none();
  return CopyOf(X.data(), {X.rows(), X.cols()});
}

// The shape has been checked. None leaves the values as they are.
void CopyInto(const py::object& array, std::span<double> values) {
  if (!array.is_none()) std::copy_n(Array<double>(array).data(), values.size(), values.begin());
}

void CopyInto(const py::object& arrays, Recorded& record) {
  for (const auto& [name, array] : py::dict(arrays)) {
    const auto values = array.cast<Array<double>>();
    record[name.cast<std::string>()].assign(values.data(), values.data() + values.size());
  }
}

void CopyInto(const py::tuple& arrays, const BatchAction& action) {
  CopyInto(arrays[0], action.gain);
  CopyInto(arrays[1], action.exploration_std);
  CopyInto(arrays[2], action.estimate);
  CopyInto(arrays[3], action.exploration);
  CopyInto(arrays[4], action.record);
}

py::object MakeDriver(const py::handle& factory, BoundStudy& study, const Batch& batch) {
  const Call call(study);
  const auto& [A, B, Q, R, W, gain, x0] = batch.context;
  const py::tuple context =
      py::make_tuple(CopyOrNone(A), CopyOrNone(B), CopyOrNone(Q), CopyOrNone(R), CopyOrNone(W),
                     CopyOrNone(gain), CopyOf(x0.data(), {x0.size()}));
  return factory(batch.options, context, batch.seeds.front(), batch.count, batch.states,
                 batch.inputs, batch.parameters);
}

// The engine sees it through just one of its two bases.
class PythonPolicy final : public EpochPolicy, public StepPolicy {
 public:
  PythonPolicy(const py::handle& factory, BoundStudy& study, const Batch& batch)
      : study_(study),
        count_(batch.count),
        nx_(batch.states),
        nu_(batch.inputs),
        triggered_(batch.triggered),
        driver_(MakeDriver(factory, study, batch)) {}

  void Start(const BatchAction& first) override {
    const Call call(study_);
    CopyInto(driver_.attr("start")(), first);
  }

  void Update(const BatchData& data, const BatchAction& next) override {
    const Call call(study_);
    const py::object steps =
        triggered_ ? CopyOf(data.lengths.data(), {count_}) : py::cast(data.steps);
    const py::ssize_t nz = nx_ + nu_;
    CopyInto(driver_.attr("update")(data.epoch, steps, CopyOf(data.zz.data(), {count_, nz, nz}),
                                    CopyOf(data.xz.data(), {count_, nx_, nz}),
                                    CopyOf(data.xx.data(), {count_, nx_, nx_}),
                                    CopyOf(data.x.data(), {count_, nx_})),
             next);
  }

  void WarmUp(std::int64_t steps, std::span<const double> x, std::span<const double> u) override {
    const Call call(study_);
    policy_.attr("warm_up")(CopyOf(x.data(), {count_, steps + 1, nx_}),
                            CopyOf(u.data(), {count_, steps, nu_}));
  }

  // This runs at every step, so only an unusual answer goes through the driver's checks.
  void Act(std::int64_t t, std::span<const double> x, std::span<double> u) override {
    const Call call(study_);
    const py::object answer = policy_.attr(act_)(t, CopyOf(x.data(), {count_, nx_}));
    CopyInto(IsPlainInput(answer) ? answer : driver_.attr("inputs")(answer), u);
  }

  void Record(std::int64_t t, Recorded& values) override {
    const Call call(study_);
    CopyInto(driver_.attr("record")(t), values);
  }

 private:
  // A subclass of ndarray may carry a mask or units.
  [[nodiscard]] bool IsPlainInput(const py::object& answer) const {
    if (!py::type::handle_of(answer).is(ndarray_)) return false;
    const py::array u = answer;
    return u.dtype().kind() == 'f' && u.ndim() == 2 && u.shape(0) == count_ && u.shape(1) == nu_;
  }

  BoundStudy& study_;
  py::ssize_t count_;
  py::ssize_t nx_;
  py::ssize_t nu_;
  bool triggered_;
  // The objects between these two guards are made and dropped with the GIL. The first also keeps
  // Python's state for this thread, which each call would otherwise make anew.
  py::gil_scoped_acquire acquired_;
  py::object driver_;
  py::object policy_ = driver_.attr("policy");
  py::object act_ = py::module_::import("sys").attr("intern")("act");
  py::object ndarray_ = py::module_::import("numpy").attr("ndarray");
  py::gil_scoped_release released_;
};

}  // namespace

void AttachFactory(const py::handle& factory, BoundStudy& study, Policy& policy) {
  const auto make = [factory, &study](const Batch& batch) {
    return std::make_unique<PythonPolicy>(factory, study, batch);
  };
  if (factory.attr("each_step").cast<bool>()) {
    policy.step_policy = make;
  } else {
    policy.epoch_policy = make;
  }
  std::tie(policy.fingerprint.digest, policy.fingerprint.unreadable) =
      factory.attr("fingerprint").cast<std::pair<std::string, std::string>>();
}

}  // namespace regretta::python
