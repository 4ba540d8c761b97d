#include "engine/plan/custom.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/noise/seed.h"
#include "kernels/policies/key.h"

namespace regretta {
namespace {

void Require(bool holds, const std::string& policy, std::string_view fault) {
  if (holds) return;
  throw std::invalid_argument(fmt::format("The policy \"{}\" gave {}.", policy, fault));
}

bool AllFinite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

// A name becomes part of a variable's, in HDF5, netCDF and Python.
void RequireRecordable(const Recorded& record, std::size_t count, const std::string& policy) {
  const auto is_allowed = [](unsigned char c) {
    const bool letter = ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || c >= 0x80;
    return letter || ('0' <= c && c <= '9') || c == '_';
  };
  for (const auto& [name, values] : record) {
    Require(!name.empty() && std::ranges::all_of(name, is_allowed), policy,
            fmt::format(
                "a recorded value the name \"{}\", but a name may hold only letters, digits and _",
                name));
    Require(values.size() == count, policy,
            fmt::format("{} values of {} for {} trajectories", values.size(), name, count));
  }
}

// One CustomPolicy for each trajectory of a batch.
class EachTrajectory final : public EpochPolicy {
 public:
  // Both must outlive it.
  EachTrajectory(const Policy& stated, const Batch& batch)
      : name_(stated.name), n_(batch.states), m_(batch.inputs), d_(batch.parameters) {
    for (const std::uint64_t seed : batch.seeds) {
      Require(policies_.emplace_back(stated.custom(seed)) != nullptr, name_,
              "no object from its factory");
      policies_.back()->context = &batch.context;
    }
  }

  void Start(const BatchAction& first) override {
    for (std::size_t i = 0; i < policies_.size(); ++i) Write(policies_[i]->Start(), i, first);
    first.record = recorded_;
  }

  void Update(const BatchData& data, const BatchAction& next) override {
    observation_.epoch = static_cast<int>(data.epoch);
    for (std::size_t i = 0; i < policies_.size(); ++i) {
      observation_.steps = data.lengths[i];
      if (observation_.steps == 0) continue;  // it has passed the last horizon
      const auto of = [i](std::span<const double> all, int rows, int cols) {
        return Eigen::Map<const RowMajorMatrix>(&all[i * rows * cols], rows, cols);
      };
      observation_.zz = of(data.zz, n_ + m_, n_ + m_);
      observation_.xz = of(data.xz, n_, n_ + m_);
      observation_.xx = of(data.xx, n_, n_);
      observation_.x = of(data.x, n_, 1);
      Write(policies_[i]->Update(observation_), i, next);
    }
    next.record = recorded_;
  }

 private:
  void Write(const Action& action, std::size_t i, const BatchAction& all) {
    Require(action.gain.rows() == m_ && action.gain.cols() == n_, name_,
            "a gain that lacks a row for each input and a column for each state");
    Require(action.estimate.size() == 0 || action.estimate.size() == d_, name_,
            "an estimate that is neither empty nor one number for each parameter");
    Eigen::Map<RowMajorMatrix>(&all.gain[i * m_ * n_], m_, n_) = action.gain;
    all.exploration_std[i] = action.exploration_std;
    if (const Matrix& E = action.exploration; E.size() > 0) {
      Require(E.rows() == m_ && E.cols() <= m_, name_,
              "an exploration that lacks a row for each input, or has more columns than that");
      Eigen::Map<RowMajorMatrix>(&all.exploration[i * m_ * m_], m_, m_).leftCols(E.cols()) = E;
    }
    for (const auto& [name, value] : action.record) {
      recorded_.try_emplace(name, policies_.size(), std::nan("")).first->second[i] = value;
    }
    std::ranges::copy(action.estimate, all.estimate.subspan(i * d_).begin());
  }

  const std::string& name_;
  int n_, m_, d_;
  std::vector<std::unique_ptr<CustomPolicy>> policies_;
  Recorded recorded_;  // as each trajectory last left it
  Observation observation_;
};

// A NaN is allowed past the last horizon, and once the sums have overflowed. That trajectory is
// then counted as diverged.
bool IsFinishedOrDiverged(const BatchData& data, std::size_t i) {
  const std::size_t entries = data.xx.size() / data.lengths.size();
  const auto overflowed = [](double sum) { return !(std::abs(sum) < kernels::kMaxMagnitude); };
  return data.lengths[i] == 0 ||
         std::ranges::any_of(data.xx.subspan(i * entries, entries), overflowed);
}

Context ContextOf(const Plan& plan) {
  const System& system = plan.study.system;
  const Plant model = system.has_model ? system.family.nominal : Plant();
  return {model.A,
          model.B,
          system.family.Q,
          system.family.R,
          plan.study.noise.W,
          plan.nominal.first_gain,
          system.x0};
}

}  // namespace

BatchPolicy::BatchPolicy(const Plan& plan, const Pass& pass, std::int64_t first, std::int64_t end)
    : name_(plan.study.policies[pass.policy].name), basis_(plan.nominal.basis.space) {
  for (std::int64_t i = first; i < end; ++i) {
    const auto state =
        kernels::FirstState({plan.study.sampling.seed, i, kernels::Purpose::kPolicy});
    seeds_.push_back(std::uint64_t{state[0]} << 32 | state[1]);
  }
  const Family& family = plan.study.system.family;
  batch_ = {first,
            static_cast<int>(seeds_.size()),
            family.states(),
            family.inputs(),
            family.dimension(),
            seeds_,
            {},
            ContextOf(plan),
            plan.PolicyOf(pass).schedule.triggered()};
  const Policy& stated = plan.study.policies[pass.policy];
  for (const auto& [name, value] : stated.options) {
    batch_.options[name] = std::get<double>(value);
  }
  if (stated.step_policy) each_step_ = stated.step_policy(batch_);
  if (stated.epoch_policy) each_epoch_ = stated.epoch_policy(batch_);
  if (stated.custom) each_epoch_ = std::make_unique<EachTrajectory>(stated, batch_);
  Require(each_step_ || each_epoch_, name_, "no object from its factory");
}

void BatchPolicy::Start(const BatchAction& first) {
  each_epoch_->Start(first);
  Require(AllFinite(first.gain) && AllFinite(first.exploration), name_,
          "a first gain or exploration that is not finite");
  Accept(first, nullptr);
}

void BatchPolicy::Update(const BatchData& data, const BatchAction& next) {
  each_epoch_->Update(data, next);
  Accept(next, &data);
}

void BatchPolicy::Accept(const BatchAction& action, const BatchData* data) const {
  const std::size_t count = action.exploration_std.size();
  RequireRecordable(action.record, count, name_);
  const int d = batch_.parameters;
  for (std::size_t i = 0; i < count; ++i) {
    double& sigma = action.exploration_std[i];
    if (std::isnan(sigma) && data != nullptr && IsFinishedOrDiverged(*data, i)) sigma = 0;
    Require(sigma >= 0, name_, "an exploration_std that is negative or NaN");
    Eigen::Map<Vector> estimate(&action.estimate[i * d], d);
    if (!std::isnan(estimate(0))) estimate = basis_.CoordinatesOf(estimate);
  }
}

void BatchPolicy::Record(std::int64_t t, Recorded& values) {
  each_step_->Record(t, values);
  RequireRecordable(values, batch_.count, name_);
}

}  // namespace regretta
