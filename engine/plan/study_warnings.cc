#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/model/decompositions.h"
#include "engine/model/lyapunov.h"
#include "engine/plan/stages.h"

namespace regretta {
namespace {

using Warning = std::optional<std::string>;

Warning BorderlineRegime(const Plan& plan) {
  const Structure& structure = plan.nominal.structure;
  if (!structure.borderline) return std::nullopt;
  return fmt::format(
      "The regime is borderline: {} with {} invisible directions at a tolerance of {:g}, but {} "
      "with {} at {:g}. The run uses the first, so a rounded or mistyped entry may decide its "
      "result. `regretta analyze` shows the margins, and `invisible = true` or "
      "system.rank_tolerance settles it.",
      NameOf(structure.regime), structure.invisible_dimension(), structure.tolerance,
      NameOf(structure.borderline->regime), structure.borderline->invisible_dimension,
      kLooseRankTolerance);
}

Warning Unobservable(const Plan& plan) {
  if (plan.ReportedStructure().observable) return std::nullopt;
  return "The cost does not see every state of the plant. The run is valid, but the theorem "
         "assumes observability and names no regime. A positive definite Q restores it.";
}

Warning SingularNoise(const Plan& plan) {
  if (!plan.nominal.singular_noise) return std::nullopt;
  return "W is singular. The run is valid, but the theorem assumes noise in every direction, so "
         "the regime is only the rank test's answer. A parameter that acts where there is no noise "
         "can be learned faster than the regime says.";
}

Warning NoFourthMoment(const Plan& plan) {
  if (plan.study.noise.HasFourthMoment()) return std::nullopt;
  return fmt::format(
      "Student's t with {:g} degrees has no fourth moment, so the loss has no variance and its "
      "standard errors are too small. Rely on the quantiles.",
      plan.study.noise.degrees);
}

// The Bellman loss of a step under the optimal gain of the family's best fit, in the steady state:
// tr(D'SD Σ), with D the error of that gain. It is infinite if the gain does not stabilize.
double MisfitPerStep(const Plan& plan) {
  constexpr double kUnstable = std::numeric_limits<double>::infinity();
  const Family& family = plan.study.system.family;
  const TruePlant& truth = plan.truths.front();
  const std::optional<Matrix> K = OptimalGains({family.At(truth.theta)}, family.Q, family.R)[0];
  if (!K || !truth.IsStabilizedBy(*K)) return kUnstable;
  const std::optional<Matrix> covariance =
      SolveLyapunov(truth.plant.ClosedLoop(*K), plan.study.noise.W);
  const Matrix D = *K - truth.lqr.K;
  return covariance ? (truth.lqr.S * D * *covariance * D.transpose()).trace() : kUnstable;
}

// Learning commonly costs a few times J or more, so a misfit below J is lost in that.
Warning OutsideFamily(const Plan& plan) {
  const auto fits_the_family = [](const ResolvedPolicy& policy) { return policy.kind != nullptr; };
  if (plan.grid.distance_from_family == 0 || !plan.study.truth.is_fixed() ||
      !plan.AnyPolicy(fits_the_family))
    return std::nullopt;
  const std::int64_t horizon = plan.study.sampling.horizons.back();
  const double loss = MisfitPerStep(plan) * static_cast<double>(horizon);
  const double J = plan.truths.front().AverageCost(horizon);
  if (loss <= J) return std::nullopt;
  if (std::isinf(loss)) {
    return "The true plant lies outside the family, and the optimal gain of the family's nearest "
           "plant does not stabilize it. A learner that fits this family may diverge.";
  }
  return fmt::format(
      "The true plant lies outside the family. The optimal gain of the family's nearest plant "
      "loses {:.2g} by T = {}, as much as {:.3g} steps cost. Expect a term of that order in each "
      "learner's loss, which grows linearly with T.",
      loss, horizon, loss / J);
}

// Radii are balls in θ, so the strongest parameter sets them for all.
Warning UnlikeParameters(const Plan& plan) {
  const System& system = plan.study.system;
  const Nominal& nominal = plan.nominal;
  if (nominal.singular_noise ||
      !plan.AnyPolicy([](const ResolvedPolicy& policy) { return std::isfinite(policy.rho_max); })) {
    return std::nullopt;
  }
  const Matrix& L = nominal.W_root;
  const double input_size =
      std::sqrt((nominal.lqr.P * plan.study.noise.W).trace() / nominal.lqr.S.trace());
  std::vector<std::pair<double, std::string_view>> effects;
  for (std::size_t i = 0; const auto& [A, B] : system.family.parameters) {
    const double effect = SolveLower(L, A * L).norm() + input_size * SolveLower(L, B).norm();
    if (effect > 0) effects.emplace_back(effect, system.parameter_names[i]);
    ++i;
  }
  if (effects.empty()) return std::nullopt;
  const auto [weakest, strongest] = std::minmax_element(effects.begin(), effects.end());
  if (strongest->first < 1e3 * weakest->first) return std::nullopt;
  return fmt::format(
      "A unit of \"{}\" changes the plant {:.2g} times as much as a unit of \"{}\". Every radius "
      "is a ball in θ, so the first limits how far a policy can estimate the second. Scale the "
      "parameters to like effects, for example as relative changes.",
      strongest->second, strongest->first / weakest->first, weakest->second);
}

// Equation (15) weighs all entries of the closed loop alike, whatever their units.
Warning UnlikeStates(const Plan& plan) {
  const auto is_algorithm_1 = [](const ResolvedPolicy& policy) {
    return policy.theory() == kernels::LearnerKind::Theory::kAlgorithm1;
  };
  if (!plan.slopes || !(plan.slopes->trace_hc > 100 * plan.slopes->trace_hi) ||
      !plan.AnyPolicy(is_algorithm_1)) {
    return std::nullopt;
  }
  return fmt::format(
      "In these coordinates FCE's estimates cost {:.2g} times what efficient ones would, as "
      "Algorithm 1 takes no account of the states' units or of correlated noise. Use kind = "
      "\"pooled_fce\", which does.",
      plan.slopes->trace_hc / plan.slopes->trace_hi);
}

}  // namespace

std::vector<std::string> StudyWarnings(const Plan& plan) {
  std::vector<std::string> warnings;
  for (const auto test : {BorderlineRegime, Unobservable, SingularNoise, NoFourthMoment,
                          OutsideFamily, UnlikeParameters, UnlikeStates}) {
    if (const Warning warning = test(plan)) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace regretta
