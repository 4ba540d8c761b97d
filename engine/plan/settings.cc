#include "engine/plan/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/model/stable_radius.h"
#include "engine/plan/custom.h"
#include "engine/plan/truth.h"
#include "engine/study/wording.h"

namespace regretta {
namespace {

using Estimates = kernels::LearnerKind::Estimates;
constexpr double kUnlimited = kernels::Tuning::kUnlimited;

// A default has four digits, so that it can be typed back, and is the same on every machine.
double FourDigits(double x) {
  const std::string text = fmt::format("{:.3e}", x);
  std::from_chars(text.data(), text.data() + text.size(), x);
  return x;
}

// Exploration that adds a fifth to the optimal cost: σ² tr S = J / 5.
double DefaultExploration(const Study& study, const Lqr& lqr) {
  return FourDigits(std::sqrt(0.2 * (lqr.P * study.noise.W).trace() / lqr.S.trace()));
}

void ResolveSchedule(const Study& study, const Nominal& nominal, const Policy& policy,
                     Settings& settings) {
  const kernels::LearnerKind usual =
      settings.kind != nullptr ? *settings.kind : kernels::LearnerKind();
  const double exploration = DefaultExploration(study, nominal.lqr);
  Schedule& schedule = settings.schedule;
  schedule.first_epoch = policy.first_epoch.value_or(32);
  const auto growth = policy.growth.value_or(usual.growth);
  const auto* ratio = std::get_if<double>(&growth);
  schedule.growth = ratio != nullptr ? std::optional(*ratio) : std::nullopt;
  schedule.exploration_std = policy.exploration_std.value_or(usual.explores ? exploration : 0);
  schedule.exploration_decay = policy.exploration_decay.value_or(schedule.exploration_decay);
  if (policy.warmup) {
    settings.warmup = {.steps = policy.warmup->steps.value_or(100),
                       .exploration_std = policy.warmup->exploration_std.value_or(exploration)};
    settings.warmup_gain = policy.warmup->gain.value_or(nominal.lqr.K);
  }
}

void ResolveRadii(const Study& study, const Policy& policy, double radius, SampledRadii& sampled,
                  Settings& settings) {
  kernels::Tuning& tuning = settings.tuning;
  if (settings.fixed_radius) {  // Remark 3
    tuning.rho_max = *settings.fixed_radius;
    settings.schedule.first_epoch =
        std::max<std::int64_t>(1, GuardedCeiling(4 / (tuning.rho_max * tuning.rho_max)));
  } else {
    // A radius that shrinks faster than the truth would pass it, and the loss would turn linear.
    const bool shrinks = settings.Takes("c_rho") && study.truth.decay >= 0.25 && radius > 0;
    tuning.c_rho = policy.c_rho.value_or(shrinks ? 1.2 * radius : kUnlimited);
    if (!policy.rho_max) settings.stable_radius = sampled.Stable(settings.kind->estimates);
    tuning.rho_max = policy.rho_max.value_or(FourDigits(0.9 * settings.stable_radius.value_or(0)));
  }
  if (settings.Takes("matrix_radius")) {
    tuning.matrix_radius =
        policy.matrix_radius ? *policy.matrix_radius : sampled.MatrixBall(tuning.rho_max);
  }
}

// The ridge of a prior that spreads the estimated parameters over the projection ball. If that ball
// shrinks, the ridge is left to follow it.
std::optional<double> DefaultRidge(const Study& study, const Nominal& nominal, double radius,
                                   const Settings& settings, SampledRadii& sampled) {
  if (std::isfinite(settings.tuning.c_rho)) return std::nullopt;
  const kernels::LearnerKind& kind = *settings.kind;
  double rho = settings.tuning.rho_max;
  if (std::isinf(rho)) rho = 0.9 * sampled.Stable(kind.estimates);
  if (std::isinf(rho)) rho = radius > 0 ? radius : 1;
  const Family& family = study.system.family;
  const int dimension =
      kind.estimates == Estimates::kVisiblePart ? nominal.basis.visible : family.dimension();
  const double variance = kind.weighs_by_noise ? 1 : study.noise.W.trace() / family.states();
  return variance * dimension / (rho * rho);
}

}  // namespace

bool Settings::Takes(std::string_view key) const {
  const study::Words keys = study::Split(kind != nullptr ? kind->keys : "");
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

double SampledRadii::Stable(Estimates estimates) {
  if (!stable_.contains(estimates)) {
    stable_[estimates] =
        FourDigits(estimates == Estimates::kVisiblePart
                       ? StableRadius(family_, nominal_.lqr, nominal_.structure.visible)
                       : UnrestrictedStableRadius(family_, nominal_.lqr));
  }
  return stable_[estimates];
}

double SampledRadii::MatrixBall(double radius) {
  if (!matrix_ball_.contains(radius)) {
    matrix_ball_[radius] =
        FourDigits(DefaultMatrixRadius(family_, nominal_.lqr, nominal_.structure.visible, radius));
  }
  return matrix_ball_[radius];
}

Settings ResolveSettings(const Study& study, const Nominal& nominal, const Policy& policy,
                         double radius, std::int64_t horizon, SampledRadii& sampled) {
  Settings settings;
  settings.gain = policy.gain.value_or(nominal.lqr.K);
  if (policy.custom) settings.external = AdaptCustomPolicy(policy, nominal);
  settings.kind = kernels::FindLearnerKind(policy.kind);
  if (!settings.learns()) return settings;
  ResolveSchedule(study, nominal, policy, settings);
  if (settings.external) return settings;

  if (policy.fixed_radius) {
    const auto* given = std::get_if<double>(&*policy.fixed_radius);
    settings.fixed_radius = given != nullptr ? *given : TruthNorm(study.truth, radius, horizon);
  }
  const bool nothing_to_learn =
      settings.fixed_radius == 0 ||
      (settings.kind->estimates == Estimates::kVisiblePart && nominal.basis.visible == 0);
  if (nothing_to_learn) {  // then the policy is nominal feedback
    Settings held;
    held.gain = settings.gain;
    if (settings.explores()) held.schedule = settings.schedule;
    return held;
  }

  ResolveRadii(study, policy, radius, sampled, settings);
  kernels::Tuning& tuning = settings.tuning;
  if (settings.Takes("ridge")) {
    tuning.ridge =
        policy.ridge ? policy.ridge : DefaultRidge(study, nominal, radius, settings, sampled);
  }
  tuning.pool = policy.pool.value_or(tuning.pool);
  tuning.scale = policy.scale.value_or(tuning.scale);
  return settings;
}

}  // namespace regretta
