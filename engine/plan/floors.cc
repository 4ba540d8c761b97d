#include "engine/plan/floors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/assumptions.h"
#include "engine/model/information.h"

namespace regretta {
namespace {

Vector DeviationsOf(const Study& study, const Nominal& nominal, const TruePlant& truth) {
  if (!HasBallForPrior(study)) return StudyDeviations(study, nominal);
  const int d = study.system.family.dimension();
  return Vector::Constant(d, truth.theta.norm() / std::sqrt(d));
}

std::string_view WhyNone(FloorFailure failure, const Knowledge& knowledge) {
  if (failure == FloorFailure::kNoConvergence) return "double precision cannot find it";
  return knowledge.warmup_steps == 0
             ? "with neither a prior nor a warm-up, nothing bounds the error of the first gain"
             : "there is no prior, and the warm-up is too short or too quiet to show every "
               "parameter";
}

}  // namespace

void Floor::Include(const Floor& other, std::size_t count) {
  for (std::size_t h = 0; h < values.size(); ++h) {
    values[h] += (other.values[h] - values[h]) / static_cast<double>(count + 1);
  }
  if (why_none.empty()) why_none = other.why_none;
}

void RequireFloorWithinLimits(const Study& study) {
  const int width = study.system.family.states() + study.system.family.inputs();
  if (!study.sampling.floor || width <= kMaxFloorWidth) return;
  Refuse(study, "study.floor",
         fmt::format("study.floor takes at most {} states and inputs together, and "
                     "this plant has {}.",
                     kMaxFloorWidth, width));
}

Knowledge KnowledgeOf(const Study& study, const Nominal& nominal, const ResolvedPolicy& policy,
                      const TruePlant& truth) {
  return {DeviationsOf(study, nominal, truth), policy.warmup_steps, policy.warmup_exploration_std,
          policy.warmup_gain, policy.warmup_shape};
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

}  // namespace regretta
