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
  EachTrajectory(std::string name, const CustomPolicyFactory& factory, const Batch& batch)
      : name_(std::move(name)),
        n_(batch.states),
        m_(batch.inputs),
        d_(batch.parameters),
        context_(batch.context) {
    for (const std::uint64_t seed : batch.seeds) {
      Require(policies_.emplace_back(factory(seed)) != nullptr, name_,
              "no object from its factory");
      policies_.back()->context = &context_;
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

  std::string name_;
  int n_, m_, d_;
  Context context_;
  std::vector<std::unique_ptr<CustomPolicy>> policies_;
  Recorded recorded_;  // as each trajectory last left it
  Observation observation_;
};

// Tests each action, and turns its estimates from the user's parameters into the basis.
class InBasis final : public EpochPolicy {
 public:
  InBasis(std::string name, std::unique_ptr<EpochPolicy> policy, const Subspace& basis)
      : name_(std::move(name)), policy_(std::move(policy)), basis_(basis) {
    Require(policy_ != nullptr, name_, "no object from its factory");
  }

  void Start(const BatchAction& first) override {
    policy_->Start(first);
    Require(AllFinite(first.gain) && AllFinite(first.exploration), name_,
            "a first gain or exploration that is not finite");
    Accept(first, nullptr);
  }

  void Update(const BatchData& data, const BatchAction& next) override {
    policy_->Update(data, next);
    Accept(next, &data);
  }

 private:
  // A NaN is allowed past the last horizon, and once the sums have overflowed. That trajectory is
  // then counted as diverged.
  static bool IsFinishedOrDiverged(const BatchData& data, std::size_t i) {
    const std::size_t entries = data.xx.size() / data.lengths.size();
    const auto overflowed = [](double sum) { return !(std::abs(sum) < kernels::kMaxMagnitude); };
    return data.lengths[i] == 0 ||
           std::ranges::any_of(data.xx.subspan(i * entries, entries), overflowed);
  }

  void Accept(const BatchAction& action, const BatchData* data) const {
    const std::size_t count = action.exploration_std.size();
    RequireRecordable(action.record, count, name_);
    const auto d = static_cast<Eigen::Index>(action.estimate.size() / count);
    for (std::size_t i = 0; i < count; ++i) {
      double& sigma = action.exploration_std[i];
      if (std::isnan(sigma) && data != nullptr && IsFinishedOrDiverged(*data, i)) sigma = 0;
      Require(sigma >= 0, name_, "an exploration_std that is negative or NaN");
      Eigen::Map<Vector> estimate(&action.estimate[i * d], d);
      if (!std::isnan(estimate(0))) estimate = basis_.CoordinatesOf(estimate);
    }
  }

  std::string name_;
  std::unique_ptr<EpochPolicy> policy_;
  const Subspace& basis_;
};

// Tests what a step policy records.
class CheckedSteps final : public StepPolicy {
 public:
  CheckedSteps(std::string name, std::unique_ptr<StepPolicy> policy, int count)
      : name_(std::move(name)), policy_(std::move(policy)), count_(count) {
    Require(policy_ != nullptr, name_, "no object from its factory");
  }

  void WarmUp(std::int64_t steps, std::span<const double> x, std::span<const double> u) override {
    policy_->WarmUp(steps, x, u);
  }
  void Act(std::int64_t t, std::span<const double> x, std::span<double> u) override {
    policy_->Act(t, x, u);
  }
  void Record(std::int64_t t, Recorded& values) override {
    policy_->Record(t, values);
    RequireRecordable(values, count_, name_);
  }

 private:
  std::string name_;
  std::unique_ptr<StepPolicy> policy_;
  int count_;
};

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

BatchPolicy::BatchPolicy(const Plan& plan, const Pass& pass, std::int64_t first, std::int64_t end) {
  const ResolvedPolicy& policy = plan.PolicyOf(pass);
  if (!policy.is_custom()) return;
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
            policy.schedule.triggered()};
  const Policy& stated = plan.study.policies[pass.policy];
  for (const auto& [name, value] : stated.options) {
    batch_.options[name] = std::get<double>(value);
  }
  if (policy.step_policy) {
    each_step_ =
        std::make_unique<CheckedSteps>(stated.name, stated.step_policy(batch_), batch_.count);
    return;
  }
  std::unique_ptr<EpochPolicy> own =
      stated.epoch_policy ? stated.epoch_policy(batch_)
                          : std::make_unique<EachTrajectory>(stated.name, stated.custom, batch_);
  each_epoch_ = std::make_unique<InBasis>(stated.name, std::move(own), plan.nominal.basis.space);
}

}  // namespace regretta
