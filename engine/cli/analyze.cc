#include "engine/cli/analyze.h"

#include <fmt/format.h>

#include <variant>

#include "engine/cli/analysis_report.h"
#include "engine/model/decompositions.h"
#include "engine/model/stable_radius.h"
#include "engine/study/wording.h"

namespace regretta::cli {
namespace {

Vector CheckedTheta(const Family& family, const std::optional<Vector>& at) {
  if (!at) return Vector::Zero(family.dimension());
  if (at->size() != family.dimension()) {
    throw InputError(fmt::format(
        "--at has {}, but the system has {}. Give one offset from the nominal plant for each "
        "parameter, in the order of the file.",
        study::Counted(at->size(), "value"), study::Counted(family.dimension(), "parameter")));
  }
  if (!at->allFinite()) throw InputError("--at holds a value that is not a finite number.");
  return *at;
}

Lqr RegulatorOrThrow(const Family& family, bool moved) {
  std::variant<Lqr, LqrFailure> result = SolveLqr(family.nominal, family.Q, family.R);
  if (const auto* failure = std::get_if<LqrFailure>(&result)) {
    throw InputError(fmt::format("The {} has no optimal gain: {}.",
                                 moved ? "plant that --at names" : "nominal plant",
                                 Describe(*failure)));
  }
  return std::get<Lqr>(std::move(result));
}

AnalysisReport Investigate(const Study& study, const std::optional<Vector>& at) {
  AnalysisReport report;
  Family& family = report.family;
  family = study.system.family;
  report.theta = CheckedTheta(family, at);
  family.nominal = family.At(report.theta);
  report.W = study.noise.W;
  if (report.W.size() == 0) report.W.setIdentity(family.states(), family.states());

  report.lqr = RegulatorOrThrow(family, at.has_value());
  report.J = report.lqr.P.cwiseProduct(report.W).sum();
  report.spectral_radius = SpectralRadius(report.lqr.F);
  report.structure = AnalyzeStructure(family, report.lqr, study.system.rank_tolerance);
  report.dimension_bound = DimensionBound(family, report.lqr, report.structure.tolerance);
  report.noise_information = NoiseInformation(study.noise.law, study.noise.degrees);
  if (report.structure.regime == Regime::kLogarithmic) {
    report.slopes = PredictSlopes(family, report.lqr, report.structure.visible, report.W);
  }
  if (family.dimension() > 0 && family.states() <= kMaxStatesForStableRadii) {
    report.stable_radii = {.visible = StableRadius(family, report.lqr, report.structure.visible),
                           .unrestricted = UnrestrictedStableRadius(family, report.lqr)};
  }
  return report;
}

}  // namespace

void Analyze(const Study& study, const std::optional<Vector>& at, bool json, std::ostream& out) {
  const AnalysisReport report = Investigate(study, at);
  if (json) {
    WriteAnalysisJson(study, report, out);
  } else {
    WriteAnalysisText(study, report, out);
  }
}

}  // namespace regretta::cli
