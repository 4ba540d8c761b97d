// Chooses every default of a study's policies. A true plant that is given as matrices shows in
// none.
#include <fmt/format.h>
#include <oneapi/tbb/collaborative_call_once.h>

#include <algorithm>
#include <cmath>
#include <locale>
#include <map>
#include <mutex>
#include <sstream>

#include "engine/model/information.h"
#include "engine/model/stable_radius.h"
#include "engine/plan/capacity.h"
#include "engine/plan/prior.h"
#include "engine/plan/stages.h"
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
  held.numbers = learner.numbers;
  held.first_gain = learner.first_gain;
  if (learner.schedule.explores()) held.schedule = learner.schedule;
  return held;
}

// Values that are costly, so each is found once, when it is first asked for. Threads that wait for
// one help to find it.
template <class Key, class Value>
class OnDemand {
 public:
  const Value& Get(Key key, auto find) const {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[key];
    lock.unlock();
    tbb::collaborative_call_once(entry.found, [&] { entry.value = find(); });
    return entry.value;
  }

 private:
  struct Entry {
    tbb::collaborative_once_flag found;
    Value value;
  };

  mutable std::mutex mutex_;
  mutable std::map<Key, Entry> entries_;
};

// Any thread may call it.
class PolicyResolver {
 public:
  PolicyResolver(const Plan& plan, const PlanObserver& observer)
      : plan_(plan), observer_(observer) {
    const Vector shape = EvenShape(nominal_.lqr.S);
    if (!shape.isOnes(1e-12)) even_shape_ = shape;
    if (study_.system.has_model && std::ranges::any_of(study_.policies, ExploresByDefault)) {
      hidden_loss_ = HiddenLoss(family_, nominal_.lqr, study_.noise.W, nominal_.structure, shape);
    }
  }

  // The result depends on no other radius, and on the horizon only if the truth does.
  [[nodiscard]] ResolvedPolicy Resolve(const Policy& policy, double radius,
                                       std::int64_t last_horizon) const {
    ResolvedPolicy resolved;
    resolved.kind = kernels::FindLearnerKind(policy.kind);
    resolved.epoch_policy = policy.custom || policy.epoch_policy;
    resolved.step_policy = policy.step_policy != nullptr;
    resolved.first_gain = resolved.numbers.Keep(policy.gain.value_or(nominal_.first_gain));
    resolved.may_choose_first_gain = study_.system.has_model && !study_.system.gain;
    if (policy.warmup) resolved.warmup = WarmupOf(*policy.warmup, resolved.numbers);
    if (resolved.step_policy) return resolved;
    if (resolved.learns()) ResolveSchedule(policy, resolved);
    if (resolved.epoch_policy) SetRidge(policy.ridge.value_or(kTinyRidge), resolved);

    const double truth_norm = grid_.Norm(radius, last_horizon);
    if (const auto stated = StatedOption(policy, kernels::kFixedRadius.name);
        stated && resolved.kind) {
      const auto* given = std::get_if<double>(&*stated);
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

 private:
  // The input noise that adds a fifth to the optimal cost: σ² tr S = J / 5.
  [[nodiscard]] double NoiseCostingAFifth() const {
    const Lqr& lqr = nominal_.lqr;
    return FourDigits(std::sqrt(0.2 * (lqr.P * study_.noise.W).trace() / lqr.S.trace()));
  }

  // After N steps with input noise σ, the parameters that feedback hides still cost c/(Nσ²) a step,
  // while the noise costs σ² tr S. The two are equal at σ⁴ = c/(N tr S), and the default takes a
  // tenth of that. A nominal plant without inputs says nothing of c, so its noise costs J/1000, as
  // that of Dean et al. does on their plant.
  [[nodiscard]] double DefaultExploration(std::int64_t first_epoch) const {
    if (family_.nominal.B.isZero(0)) return FourDigits(NoiseCostingAFifth() / std::sqrt(200));
    const double balance =
        hidden_loss_ / (static_cast<double>(first_epoch) * nominal_.lqr.S.trace());
    return std::min(NoiseCostingAFifth(), FourDigits(std::pow(0.1 * balance, 0.25)));
  }

  [[nodiscard]] kernels::Warmup WarmupOf(const Warmup& stated, Numbers& numbers) const {
    return {.steps = stated.steps.value_or(100),
            .exploration_std = stated.exploration_std.value_or(NoiseCostingAFifth()),
            .gain = numbers.Keep(stated.gain.value_or(nominal_.first_gain)),
            .shape = numbers.Keep(stated.exploration_std ? Vector() : even_shape_)};
  }

  void ResolveSchedule(const Policy& policy, ResolvedPolicy& resolved) const {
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
    if (ExploresByDefault(policy)) resolved.exploration_shape = resolved.numbers.Keep(even_shape_);
    resolved.greedy_by_default = ExploresByDefault(policy) && !schedule.explores();
    schedule.exploration_decay = policy.exploration_decay.value_or(schedule.exploration_decay);
    if (const auto& safeguard = policy.safeguard) {
      resolved.safeguard = {safeguard->state_norm, safeguard->steps, resolved.first_gain};
    }
  }

  [[nodiscard]] double SampledRadius(LearnerKind::Estimates estimates) const {
    return stable_radii_.Get(estimates, [&] {
      const auto report = [&] { observer_("the stable radius", 0); };
      return FourDigits(estimates == LearnerKind::Estimates::kVisiblePart
                            ? StableRadius(family_, nominal_.lqr, visible_, report)
                            : UnrestrictedStableRadius(family_, nominal_.lqr, report));
    });
  }

  [[nodiscard]] double MatrixBall(double radius) const {
    return matrix_balls_.Get(radius, [&] {
      return FourDigits(DefaultMatrixRadius(family_, nominal_.lqr, visible_, radius));
    });
  }

  [[nodiscard]] bool KnowsRadius(double radius) const { return !study_.truth.plant && radius > 0; }

  // A timetable plays an unstable gain to the end of its epoch, and one such epoch can outweigh all
  // other trajectories. So unless the study sets the epochs, or a ball keeps every gain stable, the
  // trigger must be there to cut that epoch short.
  [[nodiscard]] bool NeedsTrigger(const Policy& policy, const ResolvedPolicy& resolved) const {
    if (policy.growth || policy.first_epoch || resolved.kind->needs_timetable ||
        resolved.schedule.triggered()) {
      return false;
    }
    if (!study_.system.has_model || std::isinf(resolved.rho_max)) return true;
    // Within any ball, pooled FCE keeps the timetable on which its predicted slope rests.
    return !resolved.EstimatesVisiblePart() &&
           resolved.rho_max > SampledRadius(resolved.kind->estimates);
  }

  // A stated rho_max is a ball too, unless the study has a prior or no model to centre it on.
  [[nodiscard]] bool PriorIsABall(const ResolvedPolicy& resolved) const {
    const System& system = study_.system;
    return HasBallForPrior(study_) ||
           (std::isfinite(resolved.rho_max) && system.has_model && system.deviations.size() == 0);
  }

  // The precision of a prior that spreads the estimated parameters over their ball. That ball is
  // rho_max if it is finite, or else has the family's scale.
  [[nodiscard]] OptionValue DefaultRidge(const ResolvedPolicy& resolved, double radius) const {
    if (!PriorIsABall(resolved)) return "by the prior";
    if (std::isfinite(resolved.Option(kernels::kCRho))) return "by the radius";
    const LearnerKind& kind = *resolved.kind;
    double ball = resolved.rho_max;
    if (std::isinf(ball)) ball = kStableRadiusShare * SampledRadius(kind.estimates);
    if (std::isinf(ball)) ball = KnowsRadius(radius) ? radius : 1;
    const double variance = kind.weighs_by_noise ? 1 : noise_variance_;
    return variance * kind.EstimatedCount(nominal_.basis) / (ball * ball);
  }

  [[nodiscard]] OptionValue DefaultOf(const kernels::Key& key, const ResolvedPolicy& resolved,
                                      double radius) const {
    if (key.name == kernels::kRidge.name) return DefaultRidge(resolved, radius);
    if (key.name == kernels::kCRho.name) {
      // A radius (14) that shrank faster than the truth would pass it, and the loss would turn
      // linear.
      const bool shrinks = KnowsRadius(radius) && grid_.ShrinksFast() && !resolved.fixed_radius;
      return shrinks ? 1.2 * radius : kUnlimited;
    }
    if (key.name == kernels::kMatrixRadius.name) return MatrixBall(resolved.rho_max);
    if (key.name == kernels::kEllipsoid.name) {
      return noise_variance_ * resolved.kind->EstimatedCount(nominal_.basis);
    }
    if (key.type == kernels::Key::Type::kFlag) return key.default_text == "true";
    std::istringstream text{std::string(key.default_text)};
    text.imbue(std::locale::classic());
    if (double number = 0; text >> number) return number;
    return std::string(key.default_text);
  }

  void ResolveLearner(const Policy& policy, double radius, double truth_norm,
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
      resolved.stable_radius = SampledRadius(kind.estimates);
      resolved.rho_max =
          FourDigits(std::max(kStableRadiusShare * *resolved.stable_radius,
                              1.2 * std::max(truth_norm, plan_.truths.front().reach)));
    }
    if (NeedsTrigger(policy, resolved)) resolved.schedule.growth = Growth::kDeterminant;
    resolved.option_values = std::make_shared<kernels::Options>();
    resolved.options = resolved.option_values.get();
    for (const kernels::Key& key : kind.options) {
      const std::optional<OptionValue> stated = StatedOption(policy, key.name);
      resolved.option_values->values.emplace(key.name,
                                             stated ? *stated : DefaultOf(key, resolved, radius));
    }
    resolved.schedule.trigger_ratio = TriggerRatio(kind, regressors_);
    if (!is_literal) ResolvePrior(resolved);
  }

  // The λ of V = λI + Σ z z'.
  void SetRidge(double lambda, ResolvedPolicy& resolved) const {
    resolved.prior_gram = resolved.numbers.Keep(Vector::Constant(regressors_, lambda));
  }

  void ResolvePrior(ResolvedPolicy& resolved) const {
    const auto take = [&](const Prior& prior) {
      resolved.prior = prior;
      resolved.prior_numbers = prior.numbers;
    };
    const std::optional<double> ridge = resolved.options->Find(kernels::kRidge);
    if (!ridge && !PriorIsABall(resolved)) {
      const bool visible = resolved.EstimatesVisiblePart();
      const Prior& prior = priors_.Get(visible ? kOfVisiblePart : kOfAll,
                                       [&] { return StudyPrior(study_, nominal_, visible); });
      take(prior);
      resolved.prior_gram = resolved.numbers.Keep(prior.gram);
      return;
    }
    // V must be definite from the start, so a ridge of 0 counts as a tiny one.
    if (resolved.kind->cautious) {
      take(priors_.Get(kIsotropic, [&] { return IsotropicPrior(study_, nominal_); }));
      resolved.prior.scale = 1 / (ridge == 0 ? kTinyRidge : ridge.value_or(1));
    }
    const double lambda =
        ridge.value_or(0) * (resolved.kind->weighs_by_noise ? noise_variance_ : 1);
    SetRidge(lambda > 0 ? lambda : kTinyRidge * noise_variance_, resolved);
  }

  enum PriorForm : std::uint8_t { kOfAll, kOfVisiblePart, kIsotropic };

  const Plan& plan_;
  const PlanObserver& observer_;
  const Study& study_ = plan_.study;
  const Family& family_ = study_.system.family;
  const Nominal& nominal_ = plan_.nominal;
  const Subspace& visible_ = nominal_.structure.visible_space;
  const TruthGrid& grid_ = plan_.grid;
  int regressors_ = family_.states() + family_.inputs();
  double noise_variance_ = study_.noise.W.trace() / family_.states();
  double hidden_loss_ = 0;  // the c of DefaultExploration
  Vector even_shape_;       // of the default noises; empty if all inputs get the same
  OnDemand<LearnerKind::Estimates, double> stable_radii_;
  OnDemand<double, double> matrix_balls_;  // by rho_max
  OnDemand<PriorForm, Prior> priors_;
};

}  // namespace

double FourDigits(double x) {
  if (!std::isfinite(x)) return x;
  std::istringstream text(fmt::format("{:.3e}", x));
  text.imbue(std::locale::classic());
  text >> x;
  return x;
}

double ResolvedPolicy::Radius(std::int64_t steps) const {
  return std::min(rho_max, Option(kernels::kCRho) / std::pow(static_cast<double>(steps), 0.25));
}

std::vector<ResolvedPolicy> ResolvePolicies(const Plan& plan, const PlanObserver& observer) {
  const PolicyResolver resolver(plan, observer);
  const std::vector<double>& radii = plan.grid.radii;
  const std::size_t per_curve = plan.PassesPerCurve();
  const std::size_t count = plan.study.policies.size() * radii.size() * per_curve;
  return MakeEach(count, "the policies' defaults", observer, [&](std::size_t i) {
    ResolvedPolicy resolved = resolver.Resolve(plan.study.policies[i / per_curve / radii.size()],
                                               radii[i / per_curve % radii.size()],
                                               plan.HorizonsOf(i % per_curve).back());
    RequireCapacity(plan.study, plan.grid, resolved.epochs.size());
    return resolved;
  });
}

}  // namespace regretta
