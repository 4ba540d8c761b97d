// The floor of each pass, for what its policy knew at the start.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/assumptions.h"
#include "engine/model/floor.h"
#include "engine/model/information.h"
#include "engine/plan/own_plants.h"
#include "engine/plan/prior.h"
#include "engine/plan/stages.h"

namespace regretta {
namespace {

// The policy's warm-up, and the study's prior or else the ball on which its truth lies. A `ridge`
// or a `rho_max` is a setting and adds no knowledge, so tuning a policy cannot move its floor.
Knowledge KnowledgeOf(const Plan& plan, const ResolvedPolicy& policy, const TruePlant& truth) {
  const int d = plan.study.system.family.dimension();
  const auto& [steps, exploration_std, gain, shape] = policy.warmup;
  return {HasBallForPrior(plan.study) ? Vector::Constant(d, truth.theta.norm() / std::sqrt(d))
                                      : StudyDeviations(plan.study, plan.nominal),
          steps, exploration_std, CopyOf(gain), Vec(CopyOf(shape))};
}

std::string_view WhyNone(FloorFailure failure, const Knowledge& knowledge) {
  if (failure == FloorFailure::kNoConvergence) return "double precision cannot find it";
  return knowledge.warmup_steps == 0
             ? "with neither a prior nor a warm-up, nothing bounds the error of the first gain"
             : "there is no prior, and the warm-up is too short or too quiet to show every "
               "parameter";
}

Floor FloorOf(const Study& study, const TruePlant& truth, const Knowledge& knowledge) {
  const auto none = [&](std::string_view why) {
    return Floor{std::vector(truth.horizons.size(), std::nan("")), why};
  };
  if (!study.truth.changes.empty()) return none("it assumes a plant that does not change");
  const Noise& noise = study.noise;
  const std::optional<double> j = NoiseInformation(noise.law, noise.degrees);
  if (!j) return none("this law of the noise has no Fisher information");
  if (!IsPositiveDefinite(noise.W))
    return none("noise with a singular W has no Fisher information");

  const Family family = study.system.family.CentredOn(truth.plant);
  if (const int coupled = CoupledParameters(family, noise.W, knowledge.deviations);
      coupled > kMaxCoupledParameters) {
    Refuse(study, "study.floor",
           fmt::format("study.floor takes at most {} uncertain parameters, and this study has {}. "
                       "The limit does not apply to system.unknown with a diagonal W.",
                       kMaxCoupledParameters, coupled));
  }
  auto floor =
      LossFloor(family, truth.lqr, {noise.W, *j}, study.system.x0, knowledge, truth.horizons);
  if (auto* values = std::get_if<std::vector<double>>(&floor)) return {std::move(*values), {}};
  return none(WhyNone(std::get<FloorFailure>(floor), knowledge));
}

}  // namespace

void RequireFloorWithinLimits(const Study& study) {
  const int width = study.system.family.states() + study.system.family.inputs();
  if (!study.sampling.floor || width <= kMaxFloorWidth) return;
  Refuse(study, "study.floor",
         fmt::format("study.floor takes at most {} states and inputs together, and "
                     "this plant has {}.",
                     kMaxFloorWidth, width));
}

// The policies that knew the same share the work on each true plant. Where each trajectory has its
// own, the floor is the mean over the first of them.
void AddFloors(Plan& plan, const PlanObserver& observer) {
  constexpr int kPlantsInFloor = 64;
  const bool own = plan.study.truth.by_trajectory();
  const std::vector<TruePlant> sample =
      own ? FirstOwnPlants(plan, kPlantsInFloor) : std::vector<TruePlant>();
  const std::vector<TruePlant>& truths = own ? sample : plan.truths;
  const auto by_truth = MakeEach(truths.size(), "the floor", observer, [&](std::size_t i) {
    std::vector<Knowledge> known;
    std::vector<Floor> floors;
    for (std::size_t p = 0; p < plan.study.policies.size(); ++p) {
      known.push_back(KnowledgeOf(plan, plan.PolicyOf(plan.PassesOf(p)[own ? 0 : i]), truths[i]));
      const std::size_t twin = std::ranges::find(known, known.back()) - known.begin();
      floors.push_back(twin < p ? floors[twin] : FloorOf(plan.study, truths[i], known.back()));
    }
    return floors;
  });
  for (Pass& pass : plan.passes) {
    Floor& mean = pass.floor = by_truth[pass.truth][pass.policy];
    for (std::size_t i = 1; i < sample.size(); ++i) {
      const Floor& next = by_truth[i][pass.policy];
      for (std::size_t h = 0; h < mean.values.size(); ++h) {
        mean.values[h] += (next.values[h] - mean.values[h]) / static_cast<double>(i + 1);
      }
      if (mean.why_none.empty()) mean.why_none = next.why_none;
    }
  }
}

}  // namespace regretta
