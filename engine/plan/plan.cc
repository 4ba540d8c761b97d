#include "engine/plan/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <set>

#include "engine/model/decompositions.h"
#include "engine/plan/capacity.h"
#include "engine/plan/cost.h"
#include "engine/plan/for_each.h"
#include "engine/plan/own_plants.h"
#include "engine/plan/prediction.h"
#include "engine/plan/warnings.h"

namespace regretta {
namespace {

// The list of make(i) for i below `count`, made on all threads.
template <class Make>
auto MakeEach(std::size_t count, std::string_view stage, const PlanObserver& observer, Make make) {
  std::vector<decltype(make(count))> list(count);
  std::atomic<std::size_t> done = 0;
  ForEach(count, [&](std::size_t i) {
    observer(stage, static_cast<double>(done++) / static_cast<double>(count));
    list[i] = make(i);
  });
  return list;
}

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

// The horizons of the k-th pass of a curve.
std::span<const std::int64_t> HorizonsOf(const Plan& plan, std::size_t k) {
  const std::span<const std::int64_t> all = plan.study.sampling.horizons;
  return plan.PassesPerCurve() == 1 ? all : all.subspan(k, 1);
}

std::vector<TruePlant> SolveTruths(const Plan& plan, const PlanObserver& observer) {
  const std::vector<double>& radii = plan.grid.radii;
  const std::vector<Vector>& directions = plan.grid.directions;
  const std::size_t per_curve = plan.PassesPerCurve();
  const std::size_t count = radii.size() * directions.size() * per_curve;
  return MakeEach(count, "the true plants", observer, [&](std::size_t i) {
    const std::span<const std::int64_t> horizons = HorizonsOf(plan, i % per_curve);
    const std::size_t curve = i / per_curve;
    const double norm = plan.grid.Norm(radii[curve / directions.size()], horizons.back());
    return SolveTruth(plan.study, plan.nominal, norm * directions[curve % directions.size()],
                      horizons);
  });
}

std::vector<ResolvedPolicy> ResolvePolicies(const Plan& plan, SampledRadii& sampled,
                                            const PlanObserver& observer) {
  const PolicyResolver resolver(plan.study, plan.nominal, plan.grid, sampled);
  const std::vector<double>& radii = plan.grid.radii;
  const std::size_t per_curve = plan.PassesPerCurve();
  const std::size_t count = plan.study.policies.size() * radii.size() * per_curve;
  return MakeEach(count, "the policies' defaults", observer, [&](std::size_t i) {
    ResolvedPolicy resolved = resolver.Resolve(plan.study.policies[i / per_curve / radii.size()],
                                               radii[i / per_curve % radii.size()],
                                               HorizonsOf(plan, i % per_curve).back());
    RequireCapacity(plan.study, plan.grid, resolved.epochs.size());
    return resolved;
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

// The policies that knew the same share the work on each true plant. Where each trajectory has its
// own, the floor is the mean over the first of them.
std::vector<Floor> FindFloors(const Plan& plan, const PlanObserver& observer) {
  constexpr int kPlantsInFloor = 64;
  const bool own = plan.study.truth.by_trajectory();
  const std::vector<TruePlant> sample =
      own ? FirstOwnPlants(plan, kPlantsInFloor) : std::vector<TruePlant>();
  const std::vector<TruePlant>& truths = own ? sample : plan.truths;
  const auto by_truth = MakeEach(truths.size(), "the floor", observer, [&](std::size_t i) {
    std::vector<Knowledge> known;
    std::vector<Floor> floors;
    for (std::size_t p = 0; p < plan.study.policies.size(); ++p) {
      const ResolvedPolicy& policy = plan.PolicyOf(plan.PassesOf(p)[own ? 0 : i]);
      known.push_back(KnowledgeOf(plan.study, plan.nominal, policy, truths[i]));
      const std::size_t twin = std::ranges::find(known, known.back()) - known.begin();
      floors.push_back(twin < p ? floors[twin] : FloorOf(plan.study, truths[i], known.back()));
    }
    return floors;
  });
  std::vector<Floor> floors;
  floors.reserve(plan.passes.size());
  for (const Pass& pass : plan.passes) {
    Floor& floor = floors.emplace_back(by_truth[pass.truth][pass.policy]);
    for (std::size_t i = 1; i < sample.size(); ++i) floor.Include(by_truth[i][pass.policy], i);
  }
  return floors;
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

  SampledRadii sampled(plan.study.system.family, plan.nominal, report);
  plan.resolved = ResolvePolicies(plan, sampled, report);
  plan.passes = MakeEach(plan.study.policies.size() * plan.truths.size(), "the estimators", report,
                         [&](std::size_t index) { return MakePass(plan, index); });
  if (plan.study.sampling.floor) plan.floors = FindFloors(plan, report);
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

}  // namespace regretta
