#include "engine/plan/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "engine/model/decompositions.h"
#include "engine/plan/capacity.h"
#include "engine/plan/cost.h"
#include "engine/plan/for_each.h"
#include "engine/plan/own_plants.h"
#include "engine/plan/prediction.h"
#include "engine/plan/stages.h"

namespace regretta {
namespace {

// The results tell sweeps apart by their base names alone, and two tables may well share one, as
// the swept values make their policies' names differ.
void NameSweepsApart(std::vector<Policy>& policies) {
  std::map<std::string, std::set<std::optional<std::size_t>>> tables;
  for (const Policy& policy : policies) tables[policy.base_name].insert(policy.table);
  for (Policy& policy : policies) {
    if (policy.swept.empty() || !policy.table || tables[policy.base_name].size() == 1) continue;
    policy.base_name += fmt::format(" (policy[{}])", *policy.table);
  }
}

std::vector<TruePlant> SolveTruths(const Plan& plan, const PlanObserver& observer) {
  const std::vector<double>& radii = plan.grid.radii;
  const std::vector<Vector>& directions = plan.grid.directions;
  const std::size_t per_curve = plan.PassesPerCurve();
  const std::size_t count = radii.size() * directions.size() * per_curve;
  return MakeEach(count, "the true plants", observer, [&](std::size_t i) {
    const std::span<const std::int64_t> horizons = plan.HorizonsOf(i % per_curve);
    const std::size_t curve = i / per_curve;
    const double norm = plan.grid.Norm(radii[curve / directions.size()], horizons.back());
    return SolveTruth(plan.study, plan.nominal, norm * directions[curve % directions.size()],
                      horizons);
  });
}

// The control variate and thinning are used only where they are sound: docs/precision.md gives the
// reasons.
void AddControlVariate(const Plan& plan, const CostModel& cost, Pass& pass) {
  const ResolvedPolicy& policy = plan.PolicyOf(pass);
  if (policy.theory() != kernels::LearnerKind::Theory::kAlgorithm1 || policy.schedule.explores() ||
      !plan.study.noise.HasFourthMoment() || !plan.study.truth.is_fixed() ||
      policy.epochs.size() < 2) {
    return;
  }
  pass.expansion = ExpandLoss(plan.study, plan.nominal, policy, plan.TruthOf(pass));
  const bool variance_falls = plan.nominal.structure.regime == Regime::kLogarithmic &&
                              plan.grid.ShrinksFast() && policy.schedule.geometric();
  if (pass.expansion && variance_falls) {
    pass.shares = ThinningShares(*pass.expansion, cost, policy.epochs);
  }
}

Pass MakePass(const Plan& plan, std::size_t index) {
  const Sampling& sampling = plan.study.sampling;
  const std::size_t per_curve = plan.PassesPerCurve();
  const std::size_t policy_and_radius = index / per_curve / plan.grid.directions.size();
  Pass pass;
  pass.policy = static_cast<int>(index / plan.truths.size());
  pass.resolved = static_cast<int>(policy_and_radius * per_curve + index % per_curve);
  pass.truth = static_cast<int>(index % plan.truths.size());

  const ResolvedPolicy& policy = plan.PolicyOf(pass);
  const std::vector<std::int64_t>& horizons = plan.TruthOf(pass).horizons;
  const Truth& truth = plan.study.truth;
  const bool held = !policy.learns() && policy.epochs.size() == 1 && !sampling.keep_trajectories &&
                    plan.study.noise.law != Law::kRecorded;
  pass.exact = held && !truth.by_trajectory();
  pass.conditional = held || (sampling.estimator == Estimator::kReduced && policy.timetabled() &&
                              truth.changes.empty());
  if (pass.exact) return pass;
  if (policy.CanLeap(sampling.leap_after.value_or(Pass::kNever), horizons.back())) {
    pass.leap_after = *sampling.leap_after;
  }
  const CostModel cost(plan.study.system.family, plan.nominal, policy, pass.leap_after);
  if (pass.conditional) AddControlVariate(plan, cost, pass);
  pass.cost = cost.OfTrajectory(horizons, pass.conditional, pass.shares);
  pass.whole_cost = cost.OfTrajectory(horizons, pass.conditional, {});
  return pass;
}

// Policies share their noise where their blocks are the same. So a policy's cost is rounded to a
// power of 16 times that of a plain learner on this plant, which most of them then have.
Blocks ChooseBlocks(const Plan& plan, std::span<const Pass> passes) {
  const Family& family = plan.study.system.family;
  if (plan.PolicyOf(passes.front()).is_custom()) {
    return Blocks::ForBatches(family.states() + family.inputs(), family.dimension());
  }
  const double usual = CostModel(family, plan.nominal, ResolvedPolicy(), Pass::kNever)
                           .OfDoublingEpochs(plan.study.sampling.horizons.back());
  const double own = std::max(std::ranges::max_element(passes, {}, &Pass::cost)->cost, 1.0);
  const double rounded = usual * std::exp2(4 * std::round(std::log2(own / usual) / 4));
  const bool thinned =
      std::ranges::any_of(passes, [](const Pass& one) { return !one.shares.empty(); });
  return Blocks::ForCost(rounded, passes.size(), plan.truths.front().horizons.size(), thinned);
}

Stacked RecordingsOf(const Noise& noise) {
  if (!noise.recordings.empty()) return noise.recordings;
  const Vector entries = RowByRow(noise.samples);
  return {{entries.begin(), entries.end()}, noise.samples.rows(), noise.samples.cols()};
}

std::optional<Structure> TrueStructure(const Plan& plan) {
  if (plan.truths.size() > 1) return std::nullopt;
  const TruePlant& truth = plan.truths.front();
  const System& system = plan.study.system;
  return AnalyzeStructure(system.family.CentredOn(truth.plant), truth.lqr, system.rank_tolerance);
}

// Without a model, the first gain is all that keeps the plant stable until there are data.
void RequireFirstGain(const Plan& plan) {
  const System& system = plan.study.system;
  const auto is_stable = [&](const TruePlant& truth) {
    return truth.IsStabilizedBy(plan.nominal.first_gain);
  };
  if (system.has_model || system.gain) return;
  bool stable = std::ranges::all_of(plan.truths, is_stable);
  const Stacked& stack = plan.study.truth.A_stack;
  for (std::int64_t i = 1; stable && i < stack.count(); ++i) stable = SpectralRadius(stack[i]) < 1;
  if (stable) return;
  Refuse(plan.study, "system.gain",
         "system.gain is missing. The learners have no model and a true plant is "
         "unstable, so they need a gain K for which u = −Kx stabilizes it.");
}

}  // namespace

bool Plan::Leaps(const Pass& pass, std::int64_t horizon) const {
  if (PolicyOf(pass).schedule.triggered()) return horizon > pass.leap_after;
  for (const auto& [start, steps] : PolicyOf(pass).epochs) {
    // The conditional loss needs no step of the last epoch, and so no leap.
    if (start + steps >= horizon) return !pass.conditional && horizon - start >= pass.leap_after;
    if (steps >= pass.leap_after) return true;
  }
  return false;
}

const Structure& Plan::ReportedStructure() const {
  return (study.truth.plant || !study.system.has_model) && true_structure ? *true_structure
                                                                          : nominal.structure;
}

Plan MakePlan(CheckedStudy checked, const PlanObserver& observer) {
  const PlanObserver report = observer ? observer : [](std::string_view, double) {};
  RequireFloorWithinLimits(checked.study);
  report("the nominal plant", 0);
  Plan plan;
  plan.nominal = AnalyzeNominal(checked);
  plan.study = std::move(checked.study);
  NameSweepsApart(plan.study.policies);
  plan.grid = ResolveGrid(plan.study, plan.nominal.structure);
  RequireCapacity(plan.study, plan.grid, 1);
  plan.truths = SolveTruths(plan, report);
  plan.stacked_parameters = StackedParameters(plan.study);
  RequireSolvablePlants(plan);
  plan.recordings = RecordingsOf(plan.study.noise);
  RequireFirstGain(plan);
  plan.true_structure = TrueStructure(plan);

  plan.resolved = ResolvePolicies(plan, report);
  plan.passes = MakeEach(plan.study.policies.size() * plan.truths.size(), "the estimators", report,
                         [&](std::size_t index) { return MakePass(plan, index); });
  if (plan.study.sampling.floor) AddFloors(plan, report);
  for (std::size_t p = 0; p < plan.study.policies.size(); ++p) {
    plan.blocks.push_back(ChooseBlocks(plan, plan.PassesOf(p)));
  }
  plan.slopes = NominalSlopes(plan);
  plan.warnings = StudyWarnings(plan);
  std::ranges::move(PolicyWarnings(plan), std::back_inserter(plan.warnings));
  return plan;
}

Plan MakePlan(Study study, const PlanObserver& observer) {
  return MakePlan(Check(std::move(study)), observer);
}

kernels::NoiseSource KernelNoise(const Plan& plan) {
  const Noise& noise = plan.study.noise;
  const Stacked& recordings = plan.recordings;
  return {{noise.law, noise.degrees},
          ViewOf(recordings[0]),
          plan.study.sampling.seed,
          recordings.count()};
}

kernels::Pass KernelPass(const Plan& plan, const Pass& pass) {
  const TruePlant& truth = plan.TruthOf(pass);
  const ResolvedPolicy& policy = plan.PolicyOf(pass);
  kernels::Pass input{.truth = truth.frame.shared(),
                      .policy = policy,
                      .horizons = truth.horizons,
                      .epochs = policy.epochs,
                      .conditional = pass.conditional,
                      .control_variate = pass.expansion,
                      .leap_after = pass.leap_after};
  input.truth.plants = ViewOf(truth.rows);
  return input;
}

}  // namespace regretta
