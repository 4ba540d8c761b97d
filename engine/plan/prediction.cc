#include "engine/plan/prediction.h"

#include <algorithm>
#include <cmath>

#include "engine/plan/for_each.h"
#include "kernels/policies/shared_keys.h"

namespace regretta {
namespace {

using Theory = kernels::LearnerKind::Theory;

bool HasFormula(const Plan& plan, const Pass& last) {
  const ResolvedPolicy& policy = plan.PolicyOf(last);
  const Study& study = plan.study;
  const kernels::Schedule& schedule = policy.schedule;
  const bool plain_learner = policy.theory() != Theory::kNone && policy.timetabled() &&
                             schedule.geometric() && !schedule.explores() &&
                             schedule.forgetting == 1;
  const bool plain_plant = study.truth.is_fixed() && plan.grid.distance_from_family == 0 &&
                           study.noise.law != Law::kRecorded && !plan.nominal.singular_noise;
  if (!plan.slopes || study.sampling.horizons.size() == 1 || !plain_learner || !plain_plant ||
      BallThatMissesTruth(plan, last)) {
    return false;
  }
  // A truth that stays away must be wholly visible, and the ball must not shrink past it.
  return plan.grid.ShrinksFast() ||
         (std::isinf(policy.Option(kernels::kCRho)) &&
          HiddenNorm(plan.nominal.structure, plan.TruthOf(last).theta) == 0);
}

// The slopes at the plant that the truth tends to.
Slopes LimitSlopes(const Plan& plan, const TruePlant& truth) {
  if (plan.grid.decay > 0) return *plan.slopes;
  return PredictSlopes(plan.study.system.family.CentredOn(truth.plant), truth.lqr,
                       plan.nominal.structure.visible_space, plan.study.noise.W);
}

double SlopeOf(const Plan& plan, const Slopes& slopes, const Pass& first, const Pass& last) {
  const ResolvedPolicy& policy = plan.PolicyOf(last);
  const double growth = policy.schedule.ratio;
  const double slope =
      policy.theory() == Theory::kAlgorithm1 ? slopes.Fce(growth) : slopes.PooledFce(growth);
  // A policy that is told the truth's radius r pays for log(T r²) only.
  const bool is_told = policy.fixed_radius != plan.PolicyOf(first).fixed_radius;
  return is_told ? slope * std::max(0.0, 1 - 2 * plan.grid.decay) : slope;
}

}  // namespace

std::optional<Slopes> NominalSlopes(const Plan& plan) {
  constexpr int kMaxVisibleForWarnings = 256;  // visible parameters
  const Structure& structure = plan.nominal.structure;
  const auto has_theory = [](const ResolvedPolicy& policy) {
    return policy.theory() != Theory::kNone || policy.greedy_by_default;
  };
  if (structure.regime != Regime::kLogarithmic || std::ranges::none_of(plan.resolved, has_theory) ||
      (plan.nominal.basis.visible > kMaxVisibleForWarnings &&
       plan.study.sampling.horizons.size() == 1)) {
    return std::nullopt;
  }
  return PredictSlopes(plan.study.system.family, plan.nominal.lqr, structure.visible_space,
                       plan.study.noise.W);
}

std::optional<SmallBall> BallThatMissesTruth(const Plan& plan, const Pass& pass) {
  constexpr double kRoundOff = 1 + 1e-9;
  const ResolvedPolicy& policy = plan.PolicyOf(pass);
  const TruePlant& truth = plan.TruthOf(pass);
  const std::vector<kernels::Epoch>& epochs = policy.epochs;
  if (policy.kind == nullptr || epochs.size() == 1) return std::nullopt;

  // The steps behind the last estimate.
  const std::int64_t steps =
      policy.theory() == Theory::kAlgorithm1
          ? (epochs.empty() ? policy.schedule.Length(0) : epochs[epochs.size() - 2].steps)
          : policy.warmup.steps + (epochs.empty() ? truth.horizons.back() : epochs.back().start);
  const double radius = policy.Radius(steps);
  const double visible = truth.coordinates.head(plan.nominal.basis.visible).norm();
  const double hidden = HiddenNorm(plan.nominal.structure, truth.theta);
  const double norm = policy.EstimatesVisiblePart() ? visible : std::hypot(visible, hidden);
  if (norm > radius * kRoundOff) {
    const std::string_view fixed = policy.fixed_radius ? kernels::kFixedRadius.name : "rho_max";
    return SmallBall{radius < policy.rho_max ? kernels::kCRho.name : fixed, radius, norm};
  }
  const double ball = policy.Option(kernels::kMatrixRadius);
  const double loop = (truth.lqr.F - plan.nominal.lqr.F).norm();
  if (loop > ball * kRoundOff) return SmallBall{kernels::kMatrixRadius.name, ball, loop};
  return std::nullopt;
}

std::vector<double> PredictedSlopes(const Plan& plan) {
  const std::size_t per_curve = plan.PassesPerCurve();
  const std::size_t curves = plan.truths.size() / per_curve;
  std::vector<double> predicted(plan.passes.size() / per_curve, std::nan(""));
  ForEach(curves, [&](std::size_t curve) {
    std::optional<Slopes> slopes;
    for (std::size_t c = curve; c < predicted.size(); c += curves) {
      const Pass& last = plan.passes[(c + 1) * per_curve - 1];
      if (!HasFormula(plan, last)) continue;
      if (!slopes) slopes = LimitSlopes(plan, plan.TruthOf(last));
      predicted[c] = SlopeOf(plan, *slopes, plan.passes[c * per_curve], last);
    }
  });
  return predicted;
}

}  // namespace regretta
