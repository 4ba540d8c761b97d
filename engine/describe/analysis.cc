#include "engine/describe/analysis.h"

#include <fmt/format.h>

#include <utility>
#include <variant>

#include "engine/input_error.h"
#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/information.h"
#include "engine/model/normalized_loop.h"
#include "engine/model/stable_radius.h"
#include "engine/study/wording.h"
#include "kernels/policies/kind.h"

namespace regretta {
namespace {

// The study's true plant, if it has just one.
std::optional<std::pair<Plant, PlantFit>> SingleTruth(const Study& study) {
  const Family& family = study.system.family;
  const Truth& truth = study.truth;
  if (truth.plant) return std::pair(*truth.plant, FitPlant(family, *truth.plant));
  if (!truth.is_one_theta()) return std::nullopt;
  const Vector& direction = std::get<std::vector<Vector>>(truth.directions).front();
  const Vector theta = truth.radii.front() * direction.stableNormalized();
  return std::pair(family.At(theta), PlantFit{theta});
}

void RequireValidPoint(const Family& family, const Vector& at) {
  if (at.size() != family.dimension()) {
    throw InputError(fmt::format(
        "The θ to analyze has {}, but the system has {}. Give one offset from the nominal plant "
        "for each parameter, in the order of the study.",
        study::Counted(at.size(), "value"), study::Counted(family.dimension(), "parameter")));
  }
  if (!at.allFinite())
    throw InputError("The θ to analyze holds a value that is not a finite number.");
}

Lqr RegulatorOrThrow(const Family& family, Analysis::Point point) {
  std::variant<Lqr, LqrFailure> solution = SolveLqr(family.nominal, family.Q, family.R);
  if (const auto* failure = std::get_if<LqrFailure>(&solution)) {
    throw InputError(
        fmt::format("The {} has no optimal gain: {}.",
                    point == Analysis::Point::kTrue ? "true plant" : "plant to analyze",
                    Describe(*failure, family.nominal, family.Q)));
  }
  return std::get<Lqr>(std::move(solution));
}

// At the nominal plant of `family`, with the noise and the radius of `analysis`.
std::optional<LossPredictions> PredictLosses(const Family& family, const Lqr& lqr,
                                             const Structure& structure, const Analysis& analysis) {
  if (structure.regime != Regime::kLogarithmic || !analysis.stable_radii) return std::nullopt;
  const double fce_growth = kernels::FindLearnerKind("fce")->growth;
  const double pooled_growth = kernels::FindLearnerKind("pooled_fce")->growth;
  // The least that rho_max is by default.
  const double radius = kStableRadiusShare * analysis.stable_radii->visible;
  const Slopes slopes = PredictSlopes(family, lqr, structure.visible_space, analysis.W);
  LossPredictions predictions{
      .fce = {fce_growth, slopes.Fce(fce_growth), slopes.FceOnset(fce_growth, radius)},
      .pooled_fce = {pooled_growth, slopes.PooledFce(pooled_growth), slopes.PooledFceOnset(radius)},
      .efficient_slope = {},
      .exploration_horizon = slopes.exploration_horizon};
  if (const auto& j = analysis.noise_information)
    predictions.efficient_slope = slopes.Efficient(*j);
  return predictions;
}

TruthAnalysis AnalyzeTruth(const System& system, const Plant& plant, const PlantFit& fit,
                           const Analysis& analysis) {
  if (plant.Joined() == analysis.family.nominal.Joined())
    return {fit, analysis.structure, "", analysis.predictions};
  const Family family = system.family.CentredOn(plant);
  const auto solution = SolveLqr(plant, family.Q, family.R);
  if (const auto* failure = std::get_if<LqrFailure>(&solution)) {
    return {fit, std::nullopt, Describe(*failure, plant, family.Q), std::nullopt};
  }
  const Lqr& lqr = std::get<Lqr>(solution);
  const Structure structure = AnalyzeStructure(family, lqr, system.rank_tolerance);
  return {fit, structure, "", PredictLosses(family, lqr, structure, analysis)};
}

}  // namespace

Analysis Analyze(Study study, const std::optional<Vector>& at) {
  return Analyze(Check(std::move(study), Needs::kSystem), at);
}

Analysis Analyze(const CheckedStudy& checked, const std::optional<Vector>& at) {
  const Study& study = checked.study;
  const System& system = study.system;
  const auto truth = SingleTruth(study);

  Analysis analysis;
  analysis.title = study.title;
  analysis.parameter_names = system.parameter_names;
  analysis.law = study.noise.law;
  analysis.W = study.noise.W;
  analysis.singular_noise = !IsPositiveDefinite(analysis.W);
  if (!analysis.singular_noise) {
    analysis.noise_information = NoiseInformation(study.noise.law, study.noise.degrees);
  }

  Family& family = analysis.family = system.family;
  analysis.theta = Vector::Zero(family.dimension());
  if (at) {
    RequireValidPoint(family, *at);
    analysis.point = Analysis::Point::kGiven;
    analysis.theta = *at;
    family.nominal = family.At(*at);
  } else if (!system.has_model) {
    if (!truth)
      throw InputError("The study has no plant to analyze. Give A and B in [system] or [truth].");
    analysis.point = Analysis::Point::kTrue;
    analysis.theta = truth->second.theta;
    family.nominal = truth->first;
  }

  const Lqr& lqr = analysis.lqr =
      checked.lqr && !at ? *checked.lqr : RegulatorOrThrow(family, analysis.point);
  const NormalizedLoop loop(family, lqr);
  analysis.J = loop.lqr().P.cwiseProduct(loop.states().Covariance(analysis.W)).sum();
  analysis.spectral_radius = SpectralRadius(loop.lqr().F);
  const Structure& structure = analysis.structure =
      AnalyzeStructure(family, lqr, system.rank_tolerance);
  analysis.dimension_bound = DimensionBound(family, lqr, structure.tolerance);
  if (family.dimension() > 0 && system.has_model) {
    analysis.stable_radii = {.visible = StableRadius(family, lqr, structure.visible_space),
                             .unrestricted = UnrestrictedStableRadius(family, lqr)};
  }
  analysis.predictions = PredictLosses(family, lqr, structure, analysis);
  if (truth) analysis.truth = AnalyzeTruth(system, truth->first, truth->second, analysis);
  return analysis;
}

}  // namespace regretta
