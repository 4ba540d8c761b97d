// A policy with every default chosen. docs/study-file.md lists the rules.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/plan/nominal.h"
#include "engine/plan/prior.h"
#include "engine/plan/sampled_radii.h"
#include "engine/plan/truth.h"
#include "engine/study/study.h"
#include "kernels/pass.h"

namespace regretta {

// For one truth radius and the horizons of one pass. Every direction shares it.
struct ResolvedPolicy {
  const kernels::LearnerKind* kind = nullptr;  // of a built-in learner
  bool epoch_policy = false;                   // or a custom policy. With none of the three,
  bool step_policy = false;                    // the gain is held.
  kernels::Options options;                    // the kind's own keys
  double rho_max = kernels::kUnlimited;
  std::shared_ptr<const Prior> prior;  // null if least squares with a ridge take its place
  Vector prior_gram;                   // as in kernels::PolicySettings
  Matrix gain;                         // of the first epoch
  kernels::Schedule schedule;
  Vector exploration_shape;            // both shapes are empty if all inputs get the same noise
  std::vector<kernels::Epoch> epochs;  // empty if they are not recorded one by one
  std::int64_t warmup_steps = 0;
  double warmup_exploration_std = 0;
  Vector warmup_shape;
  Matrix warmup_gain;
  std::optional<Safeguard> safeguard;
  std::optional<double> fixed_radius;   // of Remark 3
  std::optional<double> stable_radius;  // if the default rho_max came from it
  bool greedy_by_default = false;       // it would explore, but nothing hidden seemed to matter

  [[nodiscard]] bool is_custom() const { return epoch_policy || step_policy; }
  [[nodiscard]] bool learns() const { return kind != nullptr || is_custom(); }
  // Whether its gain is linear feedback that changes at known times only. The conditional loss
  // rests on that.
  [[nodiscard]] bool timetabled() const {
    return !step_policy && !safeguard && !schedule.triggered();
  }
  // Whether it may have an epoch of that many steps to leap, before the horizon.
  [[nodiscard]] bool CanLeap(std::int64_t steps, std::int64_t horizon) const {
    if (step_policy || safeguard || steps > horizon) return false;
    return schedule.triggered() ? steps <= schedule.max_epoch : !epochs.empty();
  }
  [[nodiscard]] bool EstimatesVisiblePart() const {
    return kind != nullptr && kind->estimates == kernels::LearnerKind::Estimates::kVisiblePart;
  }
  [[nodiscard]] kernels::LearnerKind::Theory theory() const {
    return kind != nullptr ? kind->theory : kernels::LearnerKind::Theory::kNone;
  }
  // The value of one of the kind's keys, or `absent` if it holds no number.
  [[nodiscard]] double Option(const kernels::Key& key, double absent = kernels::kUnlimited) const {
    return options.Find(key).value_or(absent);
  }
  // The radius of the ball onto which an estimate from that many steps is projected.
  [[nodiscard]] double Radius(std::int64_t steps) const;
  [[nodiscard]] kernels::Prior KernelPrior() const;
};

// Chooses the defaults of a study's policies. Any thread may call it.
class PolicyResolver {
 public:
  PolicyResolver(const Study& study, const Nominal& nominal, const TruthGrid& grid,
                 SampledRadii& sampled);

  // The result depends on no other radius, and on the horizon only if the truth does.
  [[nodiscard]] ResolvedPolicy Resolve(const Policy& policy, double radius,
                                       std::int64_t last_horizon) const;

 private:
  void ResolveWarmup(const Policy& policy, ResolvedPolicy& resolved) const;
  void ResolveSchedule(const Policy& policy, ResolvedPolicy& resolved) const;
  void ResolveLearner(const Policy& policy, double radius, double truth_norm,
                      ResolvedPolicy& resolved) const;
  void ResolveOptions(const Policy& policy, double radius, ResolvedPolicy& resolved) const;
  void ResolvePrior(ResolvedPolicy& resolved) const;
  [[nodiscard]] bool NeedsTrigger(const Policy& policy, const ResolvedPolicy& resolved) const;
  [[nodiscard]] bool PriorIsABall(const ResolvedPolicy& resolved) const;
  [[nodiscard]] bool KnowsRadius(double radius) const { return !study_.truth.plant && radius > 0; }
  [[nodiscard]] OptionValue DefaultOf(const kernels::Key& key, const ResolvedPolicy& resolved,
                                      double radius) const;
  [[nodiscard]] OptionValue DefaultRidge(const ResolvedPolicy& resolved, double radius) const;
  [[nodiscard]] double NoiseCostingAFifth() const;
  [[nodiscard]] double DefaultExploration(std::int64_t first_epoch) const;

  const Study& study_;
  const Nominal& nominal_;
  const TruthGrid& grid_;
  SampledRadii& sampled_;
  int regressors_ = study_.system.family.states() + study_.system.family.inputs();
  double noise_variance_;   // tr W / nx
  double hidden_loss_ = 0;  // the c of DefaultExploration
  Vector even_shape_;       // of the default noises

  // Each is made when it is first needed.
  mutable std::shared_ptr<const Prior> isotropic_prior_, whole_prior_, visible_prior_;
  mutable std::mutex mutex_;
};

}  // namespace regretta
