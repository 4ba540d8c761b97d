#include "engine/plan/warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regretta {
namespace {

using Warning = std::optional<std::string>;

std::string_view NameOrNone(std::optional<Regime> regime) {
  return regime ? NameOf(*regime) : "none";
}

std::vector<std::string> StudyWarnings(const Plan& plan) {
  std::vector<std::string> warnings;
  const Structure& structure = plan.nominal.structure;
  if (const auto& other = structure.borderline) {
    warnings.push_back(
        fmt::format("The regime is borderline: {} with {} invisible directions at a tolerance of "
                    "{:g}, but {} with {} at {:g}. The run uses the first, so a rounded or "
                    "mistyped entry may decide its result. `regretta analyze` shows the margins, "
                    "and `invisible = true` or system.rank_tolerance settles it.",
                    NameOrNone(structure.regime), structure.invisible.cols(), structure.tolerance,
                    NameOrNone(other->regime), other->invisible_dimension, kLooseRankTolerance));
  }
  if (!structure.observable) {
    warnings.emplace_back(
        "The cost does not see every state of the nominal plant. The run is valid, but the theorem "
        "assumes observability and names no regime. A positive definite Q restores it.");
  }
  if (plan.study.noise.law == Law::kStudentT && plan.study.noise.degrees <= 4) {
    warnings.push_back(fmt::format(
        "Student's t with {:g} degrees has no fourth moment, so the loss has no variance and its "
        "standard errors are too small. Rely on the quantiles, or try estimator = \"reduced\".",
        plan.study.noise.degrees));
  }
  return warnings;
}

bool EstimatesVisiblePart(const Settings& settings) {
  return settings.kind->estimates == kernels::LearnerKind::Estimates::kVisiblePart;
}

// The tests of one learner's cell. Each completes the sentence "The policy NAME ...".
struct CellTests {
  const Plan& plan;
  SampledRadii& sampled;
  const Course& course;
  const TruePlant& truth;

  [[nodiscard]] double EstimatedNorm() const {
    return EstimatesVisiblePart(course.settings)
               ? truth.coordinates.head(plan.nominal.basis.visible).norm()
               : truth.theta.norm();
  }

  [[nodiscard]] Warning OutsideStableRadius() const {
    const std::optional<double>& stable = course.settings.stable_radius;
    if (!stable || truth.theta.norm() <= *stable) return std::nullopt;
    return fmt::format(
        "meets a true plant at ‖θ‖ = {:.3g}, outside the sampled stable radius {:.3g}. Its gains "
        "may not stabilize that plant. Try a smaller truth, or a nominal plant nearer to it.",
        truth.theta.norm(), *stable);
  }

  [[nodiscard]] Warning CannotReachTruth() const {
    if (course.epochs.size() < 2) return std::nullopt;
    const kernels::Tuning& tuning = course.settings.tuning;
    // The steps behind the last estimate.
    const auto steps = static_cast<double>(
        course.settings.Is("pooled_fce") ? course.settings.warmup.steps + course.epochs.back().start
                                         : course.epochs[course.epochs.size() - 2].steps);
    const double radius = std::min(tuning.rho_max, tuning.c_rho * std::pow(steps, -0.25));
    if (EstimatedNorm() <= radius * (1 + 1e-9) || OutsideStableRadius()) return std::nullopt;
    return fmt::format(
        "ends up projecting its estimate onto the radius {:.3g}, but what it estimates lies at "
        "{:.3g}. It cannot reach the truth, so it pays for that gap at every step. Raise {}.",
        radius, EstimatedNorm(),
        course.settings.fixed_radius ? "fixed_radius"
                                     : (radius < tuning.rho_max ? "c_rho" : "rho_max"));
  }

  [[nodiscard]] Warning SmallMatrixBall() const {
    const kernels::Tuning& tuning = course.settings.tuning;
    if (std::isinf(tuning.matrix_radius) || std::isinf(tuning.rho_max)) return std::nullopt;
    const double needed = sampled.MatrixBall(tuning.rho_max) / 1.05;
    if (tuning.matrix_radius >= needed) return std::nullopt;
    return fmt::format(
        "has matrix_radius = {:g}, but sampled closed loops within its radius lie up to {:.2g} "
        "from F0. Algorithm 1 assumes that the ball holds them all, so some estimates may be "
        "biased. Leave matrix_radius out to get a ball that does.",
        tuning.matrix_radius, needed);
  }

  // As in section 6.3, where it changes neither the optimal gain (17) nor the regression (19).
  [[nodiscard]] bool HiddenPartIsIdle() const {
    const Family& family = plan.study.system.family;
    const Matrix& visible = plan.nominal.structure.visible;
    const Vector mu = visible * (visible.transpose() * truth.theta);
    const std::optional<Matrix> K = OptimalGains({family.At(mu)}, family.Q, family.R).front();
    if (!K) return false;
    const Matrix B_hidden = family.Change(truth.theta - mu).B;
    const Matrix adapted = *K - plan.nominal.lqr.K;
    return (truth.lqr.K - *K).norm() < 1e-9 * adapted.norm() &&
           (B_hidden * adapted).norm() <= 1e-9 * B_hidden.norm() * adapted.norm();
  }

  [[nodiscard]] Warning IgnoresHiddenPart() const {
    const double hidden = HiddenNorm(plan, truth);
    if (!EstimatesVisiblePart(course.settings) || hidden == 0) return std::nullopt;
    if (!plan.nominal.structure.controller_identifiable) {
      return "does not estimate the invisible part of θ, and in this family that part moves the "
             "optimal gain. Its loss is not logarithmic. Compare it with kind = \"ce\", which "
             "explores.";
    }
    if (plan.study.truth.decay >= 0.25 || HiddenPartIsIdle()) return std::nullopt;
    return fmt::format(
        "does not estimate the invisible part of θ, of norm {:.3g}, which shrinks more slowly than "
        "T^(-1/4). That can add a loss of order T·‖θ‖⁴ (10), which in the end outgrows ln T. Try "
        "decay = 0.25, or compare with kind = \"ce\".",
        hidden);
  }
};

// Each kind of warning is given once for a policy, for the first cell that earns it.
void AddPolicyWarnings(const Plan& plan, SampledRadii& sampled, const Policy& policy,
                       std::span<const Cell> cells, std::vector<std::string>& warnings) {
  for (const auto test : {&CellTests::OutsideStableRadius, &CellTests::CannotReachTruth,
                          &CellTests::SmallMatrixBall, &CellTests::IgnoresHiddenPart}) {
    for (const Cell& cell : cells) {
      const CellTests tests{plan, sampled, plan.CourseOf(cell), plan.TruthOf(cell)};
      if (tests.course.settings.kind == nullptr) continue;
      if (const Warning warning = (tests.*test)()) {
        warnings.push_back(fmt::format("The policy \"{}\" {}", policy.name, *warning));
        break;
      }
    }
  }
}

}  // namespace

double HiddenNorm(const Plan& plan, const TruePlant& truth) {
  const Structure& structure = plan.nominal.structure;
  const Eigen::Index proper = structure.invisible.cols() - structure.redundant.cols();
  const double norm = (structure.invisible.rightCols(proper).transpose() * truth.theta).norm();
  return norm > 1e-9 * truth.theta.norm() ? norm : 0;
}

std::vector<std::string> FindWarnings(const Plan& plan, SampledRadii& sampled) {
  std::vector<std::string> warnings = StudyWarnings(plan);
  std::span<const Cell> cells = plan.cells;
  for (const Policy& policy : plan.study.policies) {
    AddPolicyWarnings(plan, sampled, policy, cells.first(plan.truths.size()), warnings);
    cells = cells.subspan(plan.truths.size());
  }
  return warnings;
}

}  // namespace regretta
