#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "engine/describe/analysis.h"
#include "engine/model/decompositions.h"
#include "engine/model/information.h"
#include "engine/model/sensitivity.h"
#include "engine/study/limits.h"

namespace regretta {
namespace {

using Json = nlohmann::ordered_json;

Json ToJson(const Vector& v) {
  Json list = Json::array();
  for (const double entry : v) list.push_back(entry + 0.0);  // without negative zeros
  return list;
}

Json ToJson(const Matrix& X) {
  Json rows = Json::array();
  for (Eigen::Index i = 0; i < X.rows(); ++i) rows.push_back(ToJson(Vector(X.row(i))));
  return rows;
}

Json ToJson(double value) { return value; }
Json ToJson(Regime regime) { return NameOf(regime); }

Json ToJson(const Borderline& borderline) {
  return {{"tolerance", kLooseRankTolerance},
          {"regime", borderline.regime ? ToJson(*borderline.regime) : Json()},
          {"invisible_dimension", borderline.invisible_dimension},
          {"redundant_dimension", borderline.redundant_dimension},
          {"singular_values", borderline.singular_values}};
}

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? ToJson(*value) : Json();
}

Json ToJson(const Gap& gap) {
  return {{"largest_dropped", OrNull(gap.largest_dropped)},
          {"smallest_kept", OrNull(gap.smallest_kept)}};
}

Json BasisVectors(const Matrix& basis) { return ToJson(Matrix(basis.transpose())); }

// What has a vector or a matrix for each parameter is written only up to this many parameters.
bool IsSmall(const Family& family) { return family.dimension() <= kMaxParameters; }

void AddRegime(const Analysis& analysis, Json& json) {
  const Structure& structure = analysis.structure;
  json["regime"] = OrNull(structure.regime);
  json["theorem_applies"] = analysis.TheoremApplies();
  json["controller_identifiable"] = structure.controller_identifiable;
  json["observable"] = structure.observable;
  json["invisible_dimension"] = structure.invisible_dimension();
  json["redundant_dimension"] = structure.redundant_space.dimension();
  json["dimension_bound"] = analysis.dimension_bound;
  json["borderline"] = structure.borderline.has_value();
  json["alternative"] = OrNull(structure.borderline);
  json["rank_tolerance"] = structure.tolerance;
  json["margins"] = {{"redundancy", ToJson(structure.margins.redundancy)},
                     {"visibility", ToJson(structure.margins.visibility)},
                     {"harm", OrNull(structure.margins.harm)},
                     {"gain_sensitivity", OrNull(structure.margins.gain_sensitivity)}};
}

void AddTruth(const std::optional<TruthAnalysis>& truth, Json& json) {
  json["true_regime"] = truth && truth->structure ? OrNull(truth->structure->regime) : Json();
  json["true_theta"] = truth ? ToJson(truth->fit.theta) : Json();
  json["true_distance"] = truth ? Json(truth->fit.distance) : Json();
}

void AddSubspaces(const Analysis& analysis, Json& json) {
  const Structure& structure = analysis.structure;
  json["harmful_direction"] = OrNull(structure.harmful_direction);
  const auto& form = structure.hidden_space.form();
  json["invisible_rows"] =
      form ? BasisVectors(form->selection.transpose() * structure.hidden_space.factor()) : Json();
  for (const char* key : {"invisible_basis", "redundant_basis", "visible_projector"})
    json[key] = nullptr;
  if (!IsSmall(analysis.family)) return;
  json["invisible_basis"] = json["redundant_basis"] =
      BasisVectors(structure.redundant_space.Basis());
  for (const Json& v : BasisVectors(structure.hidden_space.Basis()))
    json["invisible_basis"].push_back(v);
  json["visible_projector"] = ToJson(Gram(structure.visible_space.Basis().transpose()));
}

void AddInformation(const Analysis& analysis, Json& json) {
  const std::optional<LossPredictions>& losses = analysis.predictions;
  const std::optional<double>& j = analysis.noise_information;
  json["slope_fce"] = losses ? Json(losses->fce.slope) : Json();
  json["slope_pooled_fce"] = losses ? Json(losses->pooled_fce.slope) : Json();
  json["slope_efficient"] = losses ? OrNull(losses->efficient_slope) : Json();
  json["onset_fce"] = losses ? Json(losses->fce.onset) : Json();
  json["onset_pooled_fce"] = losses ? Json(losses->pooled_fce.onset) : Json();
  json["exploration_horizon"] = losses ? Json(losses->exploration_horizon) : Json();
  json["fisher"] = j && IsSmall(analysis.family)
                       ? ToJson(FisherInformation(analysis.family, analysis.lqr, analysis.W, *j))
                       : Json();
}

void AddStableRadii(const std::optional<StableRadii>& radii, Json& json) {
  json["stable_radius"] = radii ? Json(radii->visible) : Json();
  json["stable_radius_unrestricted"] = radii ? Json(radii->unrestricted) : Json();
}

void AddRegulator(const Analysis& analysis, Json& json) {
  json["J"] = analysis.J;
  json["spectral_radius"] = analysis.spectral_radius;
  json["P"] = ToJson(analysis.lqr.P);
  json["S"] = ToJson(analysis.lqr.S);
  json["K"] = ToJson(analysis.lqr.K);
  json["F"] = ToJson(analysis.lqr.F);
  for (const char* key : {"DP", "DK"}) json[key] = nullptr;
  if (!IsSmall(analysis.family)) return;
  Json DP = Json::array();
  Json DK = Json::array();
  for (const Sensitivity& sensitivity : ParameterSensitivities(analysis.family, analysis.lqr)) {
    DP.push_back(ToJson(sensitivity.DP));
    DK.push_back(ToJson(sensitivity.DK));
  }
  json["DP"] = std::move(DP);
  json["DK"] = std::move(DK);
}

// A number that is not finite becomes null.
std::string OnOneLine(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace

std::string AnalysisJson(const Analysis& analysis) {
  Json json;
  AddRegime(analysis, json);
  json["parameters"] = analysis.parameter_names;
  json["theta"] = ToJson(analysis.theta);
  AddTruth(analysis.truth, json);
  AddSubspaces(analysis, json);
  AddInformation(analysis, json);
  AddStableRadii(analysis.stable_radii, json);
  AddRegulator(analysis, json);

  // A line for each field. Full indentation would give one to every entry of every matrix.
  std::string text;
  for (const auto& field : json.items()) {
    text +=
        (text.empty() ? "{\n  \"" : ",\n  \"") + field.key() + "\": " + OnOneLine(field.value());
  }
  return text + "\n}\n";
}

}  // namespace regretta
