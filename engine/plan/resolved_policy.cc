#include "engine/plan/resolved_policy.h"

#include <algorithm>
#include <cmath>

#include "engine/model/information.h"
#include "engine/model/stable_radius.h"
#include "kernels/policies/shared_keys.h"

namespace regretta {
namespace {

using kernels::kUnlimited;
using kernels::LearnerKind;
using Growth = kernels::Schedule::Growth;

// A longer timetable is simulated all the same, without the results by epoch.
constexpr int kMaxRecordedEpochs = 4096;
constexpr double kTinyRidge = 1e-5;

bool ExploresByDefault(const Policy& policy) {
  const LearnerKind* kind = kernels::FindLearnerKind(policy.kind);
  return kind != nullptr && kind->explores && !policy.exploration_std;
}

// V is discounted only at an update, so after a burst of large states the trigger alone might never
// fire again. An epoch therefore lasts no longer than the data do.
std::int64_t LongestEpoch(const kernels::Schedule& schedule) {
  const double memory = schedule.triggered() ? schedule.memory() : kUnlimited;
  if (memory >= kernels::Schedule::kEndless) return kernels::Schedule::kEndless;
  return std::max<std::int64_t>(schedule.min_epoch, std::llround(memory));
}

void SetGrowth(const Policy& policy, double usual, kernels::Schedule& schedule) {
  const auto growth = policy.growth.value_or(usual);
  if (const auto* ratio = std::get_if<double>(&growth);
      ratio && *ratio != LearnerKind::kOnTrigger) {
    schedule.ratio = *ratio;
  } else {
    const bool linear = std::holds_alternative<Policy::Linear>(growth);
    schedule.growth = linear ? Growth::kLinear : Growth::kDeterminant;
  }
}

// Each time that t doubles, det V doubles about once for each regressor. A cautious learner loses
// next to nothing by updating only as often as it would with 8 of them. The ratio is also how far
// an unstable mode can grow unnoticed, so it has a bound.
double TriggerRatio(const LearnerKind& kind, int regressors) {
  return kind.cautious ? FourDigits(std::clamp(std::exp2(regressors / 8.0), 2.0, 64.0)) : 2;
}

// With nothing to estimate, a learner holds its gain, and keeps only its exploration.
ResolvedPolicy WithoutLearning(const ResolvedPolicy& learner) {
  ResolvedPolicy held;
  held.gain = learner.gain;
  if (learner.schedule.explores()) held.schedule = learner.schedule;
  return held;
}

}  // namespace

double ResolvedPolicy::Radius(std::int64_t steps) const {
  return std::min(rho_max, Option(kernels::kCRho) / std::pow(static_cast<double>(steps), 0.25));
}

PolicyResolver::PolicyResolver(const Study& study, const Nominal& nominal, const TruthGrid& grid,
                               SampledRadii& sampled)
    : study_(study),
      nominal_(nominal),
      grid_(grid),
      sampled_(sampled),
      noise_variance_(study.noise.W.trace() / study.system.family.states()) {
  const Vector shape = EvenShape(nominal.lqr.S);
  if (!shape.isOnes(1e-12)) even_shape_ = shape;
  if (study.system.has_model && std::ranges::any_of(study.policies, ExploresByDefault)) {
    hidden_loss_ =
        HiddenLoss(study.system.family, nominal.lqr, study.noise.W, nominal.structure, shape);
  }
}

// The input noise that adds a fifth to the optimal cost: σ² tr S = J / 5.
double PolicyResolver::NoiseCostingAFifth() const {
  const Lqr& lqr = nominal_.lqr;
  return FourDigits(std::sqrt(0.2 * (lqr.P * study_.noise.W).trace() / lqr.S.trace()));
}

// After N steps with input noise σ, the parameters that feedback hides still cost c/(Nσ²) a step,
// while the noise costs σ² tr S. The two are equal at σ⁴ = c/(N tr S), and the default takes a
// tenth of that. A nominal plant without inputs says nothing of c, so its noise costs J/1000, as
// that of Dean et al. does on their plant.
double PolicyResolver::DefaultExploration(std::int64_t first_epoch) const {
  if (study_.system.family.nominal.B.isZero(0))
    return FourDigits(NoiseCostingAFifth() / std::sqrt(200));
  const double balance = hidden_loss_ / (static_cast<double>(first_epoch) * nominal_.lqr.S.trace());
  return std::min(NoiseCostingAFifth(), FourDigits(std::pow(0.1 * balance, 0.25)));
}

void PolicyResolver::ResolveWarmup(const Policy& policy, ResolvedPolicy& resolved) const {
  if (const std::optional<Warmup>& warmup = policy.warmup) {
    resolved.warmup_steps = warmup->steps.value_or(100);
    resolved.warmup_exploration_std = warmup->exploration_std.value_or(NoiseCostingAFifth());
    if (!warmup->exploration_std) resolved.warmup_shape = even_shape_;
    resolved.warmup_gain = warmup->gain.value_or(nominal_.first_gain);
  }
}

void PolicyResolver::ResolveSchedule(const Policy& policy, ResolvedPolicy& resolved) const {
  kernels::Schedule& schedule = resolved.schedule;
  schedule.first_epoch = policy.first_epoch.value_or(32);
  const double usual_growth = resolved.kind != nullptr ? resolved.kind->growth : 2;
  schedule.forgetting = policy.forgetting.value_or(1);
  // Epochs that lengthen for ever would leave a learner that forgets ever further behind.
  const bool wants_trigger =
      policy.min_epoch || policy.max_epoch || (schedule.forgetting < 1 && !policy.first_epoch);
  SetGrowth(policy, wants_trigger ? LearnerKind::kOnTrigger : usual_growth, schedule);
  schedule.min_epoch = policy.min_epoch.value_or(schedule.min_epoch);
  schedule.max_epoch = policy.max_epoch.value_or(LongestEpoch(schedule));
  schedule.exploration_std = ExploresByDefault(policy) ? DefaultExploration(schedule.first_epoch)
                                                       : policy.exploration_std.value_or(0);
  if (ExploresByDefault(policy)) resolved.exploration_shape = even_shape_;
  resolved.greedy_by_default = ExploresByDefault(policy) && !schedule.explores();
  schedule.exploration_decay = policy.exploration_decay.value_or(schedule.exploration_decay);
  resolved.safeguard = policy.safeguard;
}

// A timetable plays an unstable gain to the end of its epoch, and one such epoch can outweigh all
// other trajectories. So unless the study sets the epochs, or a ball keeps every gain stable, the
// trigger must be there to cut that epoch short.
bool PolicyResolver::NeedsTrigger(const Policy& policy, const ResolvedPolicy& resolved) const {
  if (policy.growth || policy.first_epoch || resolved.kind->needs_timetable ||
      resolved.schedule.triggered()) {
    return false;
  }
  if (!study_.system.has_model || std::isinf(resolved.rho_max)) return true;
  // Within any ball, pooled FCE keeps the timetable on which its predicted slope rests.
  return !resolved.EstimatesVisiblePart() &&
         resolved.rho_max > sampled_.Stable(resolved.kind->estimates);
}

// A stated rho_max is a ball too, unless the study has a prior or no model to centre it on.
bool PolicyResolver::PriorIsABall(const ResolvedPolicy& resolved) const {
  const System& system = study_.system;
  return HasBallForPrior(study_) ||
         (std::isfinite(resolved.rho_max) && system.has_model && system.deviations.size() == 0);
}

void PolicyResolver::ResolveLearner(const Policy& policy, double radius, double truth_norm,
                                    ResolvedPolicy& resolved) const {
  const LearnerKind& kind = *resolved.kind;
  // Algorithm 1 is followed to the letter, so it takes no prior.
  const bool is_literal = kind.theory == LearnerKind::Theory::kAlgorithm1;
  if (resolved.fixed_radius) {  // Remark 3
    resolved.rho_max = *resolved.fixed_radius;
    resolved.schedule.first_epoch = std::max<std::int64_t>(
        1, kernels::GuardedCeiling(4 / (resolved.rho_max * resolved.rho_max)));
  } else if (policy.rho_max) {
    resolved.rho_max = *policy.rho_max;
  } else if (HasBallForPrior(study_) || (is_literal && !study_.truth.plant)) {
    // In the paper's setting the policy knows a ball that holds the truth.
    resolved.stable_radius = sampled_.Stable(kind.estimates);
    resolved.rho_max = FourDigits(std::max(kStableRadiusShare * *resolved.stable_radius,
                                           1.2 * std::max(truth_norm, grid_.reach)));
  }
  if (NeedsTrigger(policy, resolved)) resolved.schedule.growth = Growth::kDeterminant;
  ResolveOptions(policy, radius, resolved);
  resolved.schedule.trigger_ratio = TriggerRatio(kind, regressors_);
  if (!is_literal) ResolvePrior(resolved);
}

void PolicyResolver::ResolvePrior(ResolvedPolicy& resolved) const {
  const auto shared = [&](std::shared_ptr<const Prior>& prior, auto make) {
    const std::scoped_lock lock(mutex_);
    if (!prior) prior = std::make_shared<const Prior>(make());
    return prior;
  };
  const std::optional<double> ridge = resolved.options.Find(kernels::kRidge);
  if (!ridge && !PriorIsABall(resolved)) {
    const bool visible = resolved.EstimatesVisiblePart();
    resolved.prior = shared(visible ? visible_prior_ : whole_prior_,
                            [&] { return StudyPrior(study_, nominal_, visible); });
    resolved.prior_gram = resolved.prior->gram;
    return;
  }
  if (resolved.kind->cautious) {
    resolved.prior = shared(isotropic_prior_, [&] { return IsotropicPrior(study_, nominal_); });
  }
  // V must be definite from the start, so a ridge of 0 counts as a tiny one.
  const double lambda = ridge.value_or(0) * (resolved.kind->weighs_by_noise ? noise_variance_ : 1);
  resolved.prior_gram.setConstant(regressors_, lambda > 0 ? lambda : kTinyRidge * noise_variance_);
}

kernels::Prior ResolvedPolicy::KernelPrior() const {
  if (!prior) return {};
  const double ridge = Option(kernels::kRidge, 1);
  kernels::Prior scaled = *prior;
  scaled.scale = 1 / (ridge > 0 ? ridge : kTinyRidge);
  return scaled;
}

ResolvedPolicy PolicyResolver::Resolve(const Policy& policy, double radius,
                                       std::int64_t last_horizon) const {
  ResolvedPolicy resolved;
  resolved.kind = kernels::FindLearnerKind(policy.kind);
  resolved.epoch_policy = policy.custom || policy.epoch_policy;
  resolved.step_policy = policy.step_policy != nullptr;
  resolved.gain = policy.gain.value_or(nominal_.first_gain);
  ResolveWarmup(policy, resolved);
  if (resolved.step_policy) return resolved;
  if (resolved.learns()) ResolveSchedule(policy, resolved);
  if (resolved.epoch_policy)
    resolved.prior_gram.setConstant(regressors_, policy.ridge.value_or(kTinyRidge));

  const double truth_norm = grid_.Norm(radius, last_horizon);
  if (policy.fixed_radius) {
    const auto* given = std::get_if<double>(&*policy.fixed_radius);
    resolved.fixed_radius = given != nullptr ? *given : truth_norm;
  }
  if (resolved.fixed_radius == 0 ||
      (resolved.EstimatesVisiblePart() && nominal_.basis.visible == 0)) {
    resolved = WithoutLearning(resolved);
  }
  if (resolved.kind != nullptr) ResolveLearner(policy, radius, truth_norm, resolved);
  resolved.epochs = resolved.schedule.EpochsUntil(last_horizon, kMaxRecordedEpochs);
  return resolved;
}

}  // namespace regretta
