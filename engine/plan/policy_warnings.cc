#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/plan/prediction.h"
#include "engine/plan/stages.h"
#include "kernels/policies/shared_keys.h"

namespace regretta {
namespace {

using Warning = std::optional<std::string>;
using Theory = kernels::LearnerKind::Theory;

// The tests of one learner's pass. Each completes the sentence "The policy NAME ...".
struct PassTests {
  const Plan& plan;
  const Pass& pass;
  const Policy& stated = plan.study.policies[pass.policy];
  const ResolvedPolicy& policy = plan.PolicyOf(pass);
  const TruePlant& truth = plan.TruthOf(pass);

  [[nodiscard]] bool NeedsNothing() const {
    return policy.kind->needs == kernels::LearnerKind::Needs::kNothing;
  }

  [[nodiscard]] Warning OutsideStableRadius() const {
    const std::optional<double>& stable = policy.stable_radius;
    if (!stable || truth.theta.norm() <= *stable) return std::nullopt;
    return fmt::format(
        "meets a true plant at ‖θ‖ = {:.3g}, outside the sampled stable radius {:.3g}. Its ball "
        "holds that plant, but also estimates whose gains may not stabilize it, so look at "
        "unstable_epochs and the quantiles. A nominal plant nearer to the truth avoids that.",
        truth.theta.norm(), *stable);
  }

  [[nodiscard]] Warning CannotReachTruth() const {
    const std::optional<SmallBall> ball = BallThatMissesTruth(plan, pass);
    if (!ball) return std::nullopt;
    return fmt::format(
        "ends up projecting its estimate onto the radius {:.3g}, but what it estimates lies at "
        "{:.3g}. It cannot reach the truth, so it pays for that gap at every step. Raise {}.",
        ball->radius, ball->needed, ball->key);
  }

  // As in section 6.3, where it changes neither the optimal gain (17) nor the regression (19).
  [[nodiscard]] bool HiddenPartHasNoEffect() const {
    const Family& family = plan.study.system.family;
    const Vector mu = plan.nominal.structure.visible_space.Project(truth.theta);
    const std::optional<Matrix> K = OptimalGains({family.At(mu)}, family.Q, family.R).front();
    if (!K) return false;
    const Matrix B_hidden = family.Change(truth.theta - mu).B;
    const Matrix adapted = *K - plan.nominal.lqr.K;
    return (truth.lqr.K - *K).norm() <= 1e-9 * std::max(adapted.norm(), 1e-6 * K->norm()) &&
           (B_hidden * adapted).norm() <= 1e-9 * B_hidden.norm() * adapted.norm();
  }

  [[nodiscard]] Warning IgnoresHiddenPart() const {
    const double hidden = HiddenNorm(plan.nominal.structure, truth.theta);
    if (!policy.EstimatesVisiblePart() || hidden == 0) return std::nullopt;
    if (!plan.nominal.structure.controller_identifiable) {
      return "does not estimate the invisible part of θ, and in this family that part moves the "
             "optimal gain. Its loss is not logarithmic. Compare it with kind = \"dual\", which "
             "explores.";
    }
    if (plan.grid.ShrinksFast() || HiddenPartHasNoEffect()) return std::nullopt;
    return fmt::format(
        "does not estimate the invisible part of θ, of norm {:.3g}, which shrinks more slowly than "
        "T^(-1/4). That can add a loss of order T·‖θ‖⁴ (10), which in the end outgrows ln T. "
        "Compare it with kind = \"dual\", which estimates all of θ.",
        hidden);
  }

  // The default exploration is judged at the nominal plant, which is all that a learner knows.
  [[nodiscard]] Warning DoesNotExplore() const {
    if (!policy.greedy_by_default) return std::nullopt;
    std::string danger;
    if (plan.true_structure && plan.true_structure->regime == Regime::kSqrt) {
      danger = "At the true plant something does, so its loss may in the end grow linearly";
    } else if (plan.slopes && plan.grid.decay == 0 &&
               plan.slopes->exploration_horizon > static_cast<double>(truth.horizons.back())) {
      danger = fmt::format(
          "But some direction of θ is barely visible, so exploring pays up to about T = {:.1g}",
          plan.slopes->exploration_horizon);
    }
    if (danger.empty()) return std::nullopt;
    return fmt::format(
        "does not explore, as nothing that feedback hides matters at the nominal plant. {}. "
        "Compare it with kind = \"dual\", which explores as much as is worthwhile.",
        danger);
  }

  [[nodiscard]] Warning UnstableSafeguard() const {
    if (!policy.safeguard || truth.IsStabilizedBy(CopyOf(policy.safeguard->gain)))
      return std::nullopt;
    return "has a safeguard whose gain does not stabilize the true plant. Once the state passes "
           "the bound it will only grow, so the safeguard makes matters far worse. Give a "
           "system.gain that stabilizes the plant, or leave the safeguard out.";
  }

  [[nodiscard]] Warning StartsWithoutData() const {
    if (plan.study.system.has_model || NeedsNothing() || policy.warmup.steps > 0 ||
        policy.safeguard) {
      return std::nullopt;
    }
    return "has no model and no warm-up, so it acts on estimates from its first few steps. Their "
           "gains may not stabilize the plant, and its loss then says little about the policy. "
           "Give it a warm-up with inputs of their usual size, such as warmup = { exploration_std "
           "= 1 }, or use kind = \"dual\", which needs none.";
  }

  [[nodiscard]] Warning BeforeOnset() const {
    if (!plan.slopes || policy.theory() == Theory::kNone || !policy.schedule.geometric() ||
        plan.grid.decay > 0 || std::isinf(policy.rho_max)) {
      return std::nullopt;
    }
    const double onset = policy.theory() == Theory::kAlgorithm1
                             ? plan.slopes->FceOnset(policy.schedule.ratio, policy.rho_max)
                             : plan.slopes->PooledFceOnset(policy.rho_max);
    if (!(onset > static_cast<double>(truth.horizons.back()))) return std::nullopt;
    return fmt::format(
        "needs a horizon of about {:.1g} before its estimates fit inside their ball, as some "
        "direction of θ is barely visible. Until then its loss is not logarithmic, and can exceed "
        "that of nominal feedback. Compare it with kind = \"dual\".",
        onset);
  }
};

}  // namespace

std::vector<std::string> PolicyWarnings(const Plan& plan) {
  constexpr std::array kTests{&PassTests::OutsideStableRadius, &PassTests::CannotReachTruth,
                              &PassTests::IgnoresHiddenPart,   &PassTests::DoesNotExplore,
                              &PassTests::BeforeOnset,         &PassTests::UnstableSafeguard,
                              &PassTests::StartsWithoutData};
  std::vector<std::string> warnings;
  std::set<std::pair<std::string_view, std::size_t>> given;  // by sweep and test
  for (const Pass& pass : plan.passes) {
    const PassTests tests{plan, pass};
    const Policy& policy = tests.stated;
    for (std::size_t k = 0; k < kTests.size(); ++k) {
      // Nothing is known of a custom policy but its safeguard.
      if (tests.policy.kind == nullptr && kTests.at(k) != &PassTests::UnstableSafeguard) continue;
      if (given.contains({policy.base_name, k})) continue;
      const Warning warning = (tests.*kTests.at(k))();
      if (!warning) continue;
      given.emplace(policy.base_name, k);
      warnings.push_back(
          fmt::format("The policy \"{}\" {}{}", policy.name, *warning,
                      policy.swept.empty() ? "" : " This is said once for its sweep."));
    }
  }
  return warnings;
}

}  // namespace regretta
