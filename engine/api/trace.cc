#include "engine/api/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/api/run.h"
#include "engine/describe/design.h"
#include "engine/plan/capacity.h"
#include "engine/plan/own_plants.h"
#include "engine/plan/views.h"
#include "engine/schedule/simulation.h"
#include "engine/stats/columns.h"
#include "engine/store/output.h"

namespace regretta {
namespace {

void Append(kernels::Constant X, std::vector<double>& column) {
  for (int i = 0; i < X.rows; ++i) {
    for (int j = 0; j < X.cols; ++j) column.push_back(X(i, j));
  }
}

class ColumnTracer final : public kernels::Tracer, public kernels::Supervisor {
 public:
  ColumnTracer(const Plan& plan, const TraceOptions& options, Columns& columns)
      : basis_(plan.nominal.basis.space),
        options_(options),
        columns_(columns),
        x_(columns.Of("x")),
        u_(columns.Of("u")),
        gain_(columns.Of("gain")),
        estimate_(columns.Of("estimate")),
        loss_(columns.Of("loss")) {}

  [[nodiscard]] bool Stopped() const override {
    return options_.interrupt != nullptr && *options_.interrupt;
  }
  [[nodiscard]] std::int64_t trajectory() const override { return options_.trajectory; }

  void Add(const Step& step) override {
    Append(step.x, x_);
    Append(step.u, u_);
    Append(step.gain, gain_);
    Vector coordinates = Vector::Zero(basis_.dimension());
    for (int i = 0; i < step.estimate.rows; ++i) coordinates(i) = step.estimate(i, 0);
    if (coordinates_.size() == 0 || coordinates != coordinates_) theta_ = basis_.At(coordinates);
    coordinates_ = coordinates;
    Append(ViewOf(theta_), estimate_);
    for (const auto& [name, value] : recorded_) {
      std::vector<double>& column = columns_.Of(name);
      column.resize(loss_.size(), kNaN);
      column.push_back(value);
    }
    loss_.push_back(step.loss);
  }

  void Record(std::string_view name, double value) override {
    recorded_[fmt::format("{}{}", kRecordedPrefix, name)] = value;
  }

  // Its recorded values are NaN for the policies that follow.
  void EndPolicy() {
    for (auto& [name, value] : recorded_) {
      columns_.Of(name).resize(loss_.size(), kNaN);
      value = kNaN;
    }
  }

 private:
  const Subspace& basis_;
  const TraceOptions& options_;
  Columns& columns_;
  std::map<std::string, double> recorded_;  // the values in force, by their variables' names
  std::vector<double>&x_, &u_, &gain_, &estimate_, &loss_;
  Vector coordinates_;  // of the last estimate
  Vector theta_;
};

// If the study lacks the radius or the horizon that is asked for, that value replaces its list.
CheckedStudy WithTracedCell(CheckedStudy checked, const TraceOptions& options) {
  Study& study = checked.study;
  if (options.trajectory < 0)
    throw InputError("Trajectories count from 0, so the index cannot be negative.");
  if (options.radius && (study.truth.plant || !study.truth.is_fixed())) {
    throw InputError("The study gives its true plant itself, so there is no radius to choose.");
  }
  if (options.trajectory >= study.MostTrajectories()) {
    throw InputError(fmt::format("There is no trajectory {}, as the study can have at most {}.",
                                 options.trajectory, study.MostTrajectories()));
  }
  bool changed = false;
  const auto make_sure_of = [&](const auto& wanted, auto& list) {
    if (!wanted || std::ranges::count(list, *wanted) > 0) return;
    list = {*wanted};
    changed = true;
  };
  make_sure_of(options.radius, study.truth.radii);
  make_sure_of(options.horizon, study.sampling.horizons);
  return changed ? Check(std::move(study)) : std::move(checked);
}

// The place of the true plant among the plan's.
std::size_t FindTruth(const Plan& plan, const TraceOptions& options, double radius,
                      std::int64_t horizon) {
  const std::int64_t directions = std::ssize(plan.grid.directions);
  if (options.direction < 0 || options.direction >= directions) {
    throw InputError(
        fmt::format("There is no direction {}. The study's directions count from 0 to {}.",
                    options.direction, directions - 1));
  }
  const auto place = [](const auto& list, auto value) {
    return std::ranges::find(list, value) - list.begin();
  };
  const std::size_t curve = place(plan.grid.radii, radius) * directions + options.direction;
  return curve * plan.PassesPerCurve() +
         place(plan.study.sampling.horizons, horizon) % plan.PassesPerCurve();
}

void RequireReplayable(const Plan& plan, std::size_t truth, std::int64_t horizon) {
  const Family& family = plan.study.system.family;
  const std::size_t policies = plan.study.policies.size();
  for (std::size_t p = 0; p < policies; ++p) {
    if (!plan.Leaps(plan.PassesOf(p)[truth], horizon)) continue;
    throw InputError(
        fmt::format("The policy \"{}\" leaps epochs before T = {}, so the run took no steps there "
                    "to replay. Trace a horizon below study.leap_after.",
                    plan.study.policies[p].name, horizon));
  }
  const double numbers = (family.states() + 1) * (family.inputs() + 1) + family.dimension();
  const auto paths = static_cast<double>(policies + (plan.study.truth.changes.empty() ? 0 : 1));
  const double bytes = 8 * numbers * static_cast<double>(horizon) * paths;
  if (FitsInMemory(4 * bytes)) return;
  throw InputError(
      fmt::format("A trace of {} steps takes {:.3g} GB, which is too much for this "
                  "machine's memory. Trace a shorter horizon.",
                  horizon, bytes / 1e9));
}

// A custom policy is given the batch that it had in the run, as its draws may depend on that.
void Replay(const Plan& plan, const Pass& pass, std::int64_t horizon, ColumnTracer& tracer) {
  const std::int64_t index = tracer.trajectory();
  std::int64_t first = index - index % kernels::kLanes;
  std::int64_t end = index + 1;
  if (plan.PolicyOf(pass).is_custom()) {
    const Blocks& batches = plan.blocks[pass.policy];
    const std::int64_t batch = batches.Covering(index + 1) - 1;
    first = batches.First(batch);
    end = batches.First(batch + 1);
  }
  const kernels::Pass whole = KernelPass(plan, pass);
  kernels::Pass input{whole.truth, whole.policy, {&horizon, 1}};
  input.tracer = &tracer;
  kernels::Collector unread;
  Simulation simulation(plan, kernels::AvailableKernels().front());
  simulation.Add(pass, input, unread);
  if (!simulation.Run({first, end, end}, tracer)) {
    throw std::runtime_error("The trace was interrupted.");
  }
  tracer.EndPolicy();
}

void AddTruth(const Plan& plan, const TruePlant& truth, std::int64_t trajectory,
              std::int64_t horizon, Columns& columns) {
  const auto add = [&](const PlantRow& plant, const std::string& suffix) {
    const Vector theta =
        plan.study.truth.is_fixed() ? truth.theta : plan.nominal.basis.space.At(MapOf(plant.theta));
    Append(ViewOf(theta), columns.Of("true_parameter" + suffix));
    Append(plant.K, columns.Of("optimal_gain" + suffix));
  };
  if (plan.study.truth.by_trajectory()) {
    const auto lane = static_cast<int>(trajectory % kernels::kLanes);
    return add(truth.frame.FieldsOf(&OwnPlants(plan, trajectory - lane, lane + 1).rows(lane, 0)),
               "");
  }
  add(truth.At(0), "");
  for (std::int64_t t = 0; t < horizon && !plan.study.truth.changes.empty(); ++t)
    add(truth.At(t), "_path");
}

}  // namespace

Dataset Trace(const Study& study, const TraceOptions& options) {
  return Trace(Check(study), options);
}

Dataset Trace(CheckedStudy checked, const TraceOptions& options) {
  RequireOtherFile(checked.study.source.name, options.output);
  std::optional<Output> output;
  if (!options.output.empty()) output.emplace(options.output);
  if (output && !options.force) output->RequireVacant();
  checked.study.sampling.floor = false;
  const Plan plan = MakePlan(WithTracedCell(std::move(checked), options));
  const double radius = options.radius.value_or(plan.grid.radii.front());
  const std::int64_t horizon = options.horizon.value_or(plan.study.sampling.horizons.back());
  const std::size_t truth = FindTruth(plan, options, radius, horizon);
  RequireReplayable(plan, truth, horizon);

  Columns columns;
  ColumnTracer tracer(plan, options, columns);
  std::vector<std::string> names;
  for (const Policy& policy : plan.study.policies) {
    Replay(plan, plan.PassesOf(names.size())[truth], horizon, tracer);
    names.push_back(policy.name);
  }
  AddTruth(plan, plan.truths[truth], options.trajectory, horizon, columns);

  const System& system = plan.study.system;
  Dataset trace;
  trace.attributes = {{"title", plan.study.title},
                      {"trajectory", options.trajectory},
                      {"radius", radius},
                      {"direction", options.direction},
                      {"seed", std::to_string(plan.study.sampling.seed)}};
  trace.Set("policy", names);
  trace.Set("time", IndexLabels(horizon));
  trace.Set("state", IndexLabels(system.family.states()));
  trace.Set("input", IndexLabels(system.family.inputs()));
  trace.Set("parameter", system.parameter_names);
  DescribeChanges(plan.study.truth, trace);
  columns.MoveInto(trace);
  if (output) output->SaveTrace(trace);
  return trace;
}

}  // namespace regretta
