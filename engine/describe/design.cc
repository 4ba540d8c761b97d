#include "engine/describe/design.h"

#include <algorithm>

#include "engine/describe/geometry.h"
#include "engine/describe/identity.h"
#include "engine/describe/policy_settings.h"
#include "engine/describe/prior_knowledge.h"
#include "engine/joined.h"
#include "engine/plan/prediction.h"
#include "engine/stats/columns.h"

namespace regretta {
namespace {

void Append(const Vector& values, std::vector<double>& column) {
  column.insert(column.end(), values.begin(), values.end());
}

void DescribeStudy(const Plan& plan, Dataset& design) {
  const Study& study = plan.study;
  const Structure& structure = plan.ReportedStructure();
  design.attributes = {
      {"title", study.title},
      {"regime", std::string(NameOf(structure.regime))},
      {"borderline", std::int64_t{structure.borderline ? 1 : 0}},
      {"law", std::string(kernels::NameOf(study.noise.law))},
      {"decay", plan.grid.decay},
      {"estimator", std::string(NameOf(study.sampling.estimator))},
      {"seed", std::to_string(study.sampling.seed)},
      {"relative_stderr", study.sampling.relative_stderr.value_or(kNaN)},
      {"study", study.source.text},
      {"settings", SettingsJson(plan)},
      {"warnings", Joined(plan.warnings, "\n")},
      {"prior_knowledge", PriorKnowledge(plan)},
      {"truth_given", std::int64_t{study.truth.plant && !study.truth.drawn ? 1 : 0}},
  };
  if (!study.truth.is_fixed()) design.attributes["true_plants"] = TruePlantsText(study.truth);
  if (plan.true_structure && study.truth.is_fixed()) {
    design.attributes["true_regime"] = std::string(NameOf(plan.true_structure->regime));
  }
}

void DescribeAxes(const Plan& plan, Dataset& design) {
  const Study& study = plan.study;
  std::vector<std::string> names(study.policies.size());
  std::ranges::transform(study.policies, names.begin(), &Policy::name);
  design.Set("policy", names);
  design.Set("radius", plan.grid.radii);
  design.Set("direction", IndexLabels(plan.grid.directions.size()));
  design.Set("horizon", study.sampling.horizons);
  design.Set("quantile", study.sampling.quantiles);
  design.Set("parameter", study.system.parameter_names);
  DescribeChanges(study.truth, design);
}

void DescribeTruths(const Plan& plan, Columns& columns) {
  for (const Vector& direction : plan.grid.directions)
    Append(direction, columns.Of("direction_vector"));
  for (const double radius : plan.grid.radii) {
    for (const std::int64_t horizon : plan.study.sampling.horizons) {
      columns.Of("theta_norm").push_back(plan.grid.Norm(radius, horizon));
    }
  }
  for (const TruePlant& truth : plan.truths) {
    for (std::size_t h = 0; h < truth.horizons.size(); ++h) {
      const std::int64_t T = truth.horizons[h];
      const bool changes = !plan.study.truth.changes.empty();
      const Vector theta =
          changes ? plan.nominal.basis.space.At(MapOf(truth.At(T - 1).theta)) : truth.theta;
      if (changes) columns.Of("theta_norm")[h] = theta.norm();
      Append(theta, columns.Of("theta"));
      columns.Of("average_cost").push_back(truth.AverageCost(T));
      columns.Of("start_value").push_back(truth.start_value);
      columns.Of("horizon_offset").push_back(truth.horizon_offsets[h]);
    }
  }
}

void DescribeCells(const Plan& plan, Columns& columns) {
  auto& exact = columns.Of<std::int64_t>("exact");
  auto& leapt = columns.Of<std::int64_t>("leapt");
  for (const Pass& pass : plan.passes) {
    for (const std::int64_t horizon : plan.TruthOf(pass).horizons) {
      exact.push_back(pass.exact ? 1 : 0);
      leapt.push_back(plan.Leaps(pass, horizon) ? 1 : 0);
    }
  }
}

void DescribeFloors(const Plan& plan, Columns& columns) {
  std::vector<double>& values = columns.Of("loss_floor");
  auto& reasons = columns.Of<std::string>("why_no_floor");
  reasons.resize(plan.study.policies.size());
  for (const Pass& pass : plan.passes) {
    values.insert(values.end(), pass.floor.values.begin(), pass.floor.values.end());
    if (!pass.floor.why_none.empty()) reasons[pass.policy] = pass.floor.why_none;
  }
}

// Those that any of the policy's passes uses.
std::string Techniques(const Plan& plan, std::span<const Pass> passes) {
  std::vector<std::string_view> used;
  const auto note = [&](std::string_view name, auto uses) {
    if (std::ranges::any_of(passes, uses)) used.push_back(name);
  };
  note("exact", [](const Pass& pass) { return pass.exact; });
  note("conditional loss", [](const Pass& pass) { return pass.conditional && !pass.exact; });
  note("control variate", [](const Pass& pass) { return pass.expansion.has_value(); });
  note("thinning", [](const Pass& pass) { return !pass.shares.empty(); });
  note("leaping",
       [&](const Pass& pass) { return plan.Leaps(pass, plan.TruthOf(pass).horizons.back()); });
  if (!used.empty()) return Joined(used, ", ");
  const Sampling& sampling = plan.study.sampling;
  if (sampling.estimator == Estimator::kReduced && !plan.study.truth.changes.empty()) {
    return "plain steps, as the plant changes";
  }
  const bool were_asked = sampling.estimator == Estimator::kReduced || sampling.leap_after;
  return were_asked && !plan.PolicyOf(passes.front()).timetabled()
             ? "plain steps, as its gain changes at no fixed times"
             : "none";
}

void DescribePolicies(const Plan& plan, Columns& columns) {
  const std::vector<Policy>& policies = plan.study.policies;
  for (std::size_t p = 0; p < policies.size(); ++p) {
    const Policy& policy = policies[p];
    columns.Of<std::string>("policy_kind").push_back(policy.kind);
    columns.Of<std::string>("policy_base").push_back(policy.base_name);
    columns.Of<std::string>("techniques").push_back(Techniques(plan, plan.PassesOf(p)));
    for (std::size_t r = 0; r < plan.grid.radii.size(); ++r) {
      columns.Of<std::string>("policy_settings").push_back(SettingsLine(plan, p, r));
      const ResolvedPolicy& last = OverHorizons(plan, p, r).back();
      columns.Of<std::int64_t>("triggered").push_back(last.schedule.triggered() ? 1 : 0);
      columns.Of("rho_max").push_back(last.fixed_radius ? kInfinity : last.rho_max);
      columns.Of("safeguard_state_norm")
          .push_back(last.safeguard ? last.safeguard->state_norm : kInfinity);
    }
    for (const auto& [key, value] : policy.swept) {
      std::vector<double>& values = columns.Of("policy_" + key);
      values.resize(policies.size(), kNaN);
      values[p] = value;
    }
  }
  columns.Of("predicted_slope") = PredictedSlopes(plan);
}

}  // namespace

void DescribeChanges(const Truth& truth, Dataset& design) {
  if (truth.changes.empty()) return;
  std::vector<std::int64_t> steps, ramps;
  for (const Change& change : truth.changes) {
    steps.push_back(change.at);
    ramps.push_back(change.ramp);
  }
  design.Set("change", steps);
  design.Set("change_ramp", ramps);
}

Dataset DescribePlan(const Plan& plan) {
  Dataset design;
  DescribeStudy(plan, design);
  DescribeAxes(plan, design);
  Columns columns;
  DescribeTruths(plan, columns);
  DescribeCells(plan, columns);
  DescribePolicies(plan, columns);
  if (plan.study.sampling.floor) DescribeFloors(plan, columns);
  columns.MoveInto(design);
  if (plan.study.system.has_model) DescribeGeometry(plan, design);
  return design;
}

PlanFacts FactsOf(const Plan& plan) {
  PlanFacts facts{std::ssize(plan.study.policies),
                  std::ssize(plan.grid.directions),
                  std::ssize(plan.study.sampling.horizons),
                  {}};
  for (const Pass& pass : plan.passes) {
    const TruePlant& truth = plan.TruthOf(pass);
    PassFacts& added = facts.passes.emplace_back(PassFacts{pass.exact, pass.conditional, {}, {}});
    for (const kernels::Epoch& epoch : plan.PolicyOf(pass).epochs)
      added.epoch_starts.push_back(epoch.start);
    for (std::size_t h = 0; h < truth.horizons.size(); ++h) {
      added.cells.push_back({truth.horizons[h], plan.Leaps(pass, truth.horizons[h]),
                             truth.AverageCost(truth.horizons[h]), truth.start_value,
                             truth.horizon_offsets[h]});
    }
  }
  return facts;
}

}  // namespace regretta
