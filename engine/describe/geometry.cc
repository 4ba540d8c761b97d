#include "engine/describe/geometry.h"

#include <algorithm>

#include "engine/model/sensitivity.h"
#include "engine/plan/views.h"
#include "engine/stats/columns.h"
#include "engine/stats/moments.h"

namespace regretta {
namespace {

constexpr int kMaxParametersDrawn = 4;
constexpr int kMaxStatesDrawn = 8;
constexpr int kPointsDrawn = 15;  // an odd number, so that the nominal plant is one of them

// NaN where a plant has no optimal gain.
std::vector<Matrix> GainsAt(const Family& family, const std::vector<Vector>& points) {
  std::vector<Plant> plants;
  plants.reserve(points.size());
  for (const Vector& theta : points) plants.push_back(family.At(theta));
  std::vector<Matrix> gains;
  for (const auto& gain : OptimalGains(plants, family.Q, family.R)) {
    gains.push_back(gain.value_or(Matrix::Constant(family.inputs(), family.states(), kNaN)));
  }
  return gains;
}

std::string RoleOf(const Structure& structure, int i, bool moves_gain) {
  if (structure.visible_space.Basis().row(i).norm() > 1e-6) return "visible";
  if (structure.redundant_space.Basis().row(i).norm() > 1 - 1e-6) return "redundant";
  return moves_gain && !structure.controller_identifiable ? "harmful" : "harmless";
}

void DescribePaths(const Plan& plan, double reach, Dataset& design) {
  const Family& family = plan.study.system.family;
  const Lqr& lqr = plan.nominal.lqr;
  const Vector offsets = Vector::LinSpaced(kPointsDrawn, -reach, reach);
  std::vector<Vector> points;
  std::vector<double> norms;
  std::vector<std::string> roles;
  for (int i = 0; const Sensitivity& along : ParameterSensitivities(family, lqr)) {
    for (const double offset : offsets)
      points.emplace_back(offset * Vector::Unit(family.dimension(), i));
    norms.push_back(along.DK.norm());
    roles.push_back(
        RoleOf(plan.nominal.structure, i++, reach * along.DK.norm() > 1e-9 * lqr.K.norm()));
  }
  std::vector<double> path;
  for (const Matrix& K : GainsAt(family, points)) {
    for (const double entry : RowByRow(K)) path.push_back(entry);
  }
  design.Set("input", IndexLabels(family.inputs()));
  design.Set("state", IndexLabels(family.states()));
  design.Set("offset", std::vector(offsets.begin(), offsets.end()));
  design.Set("gain_path", path);
  design.Set("gain_sensitivity", norms);
  design.Set("parameter_role", roles);
}

// ‖K(hm + hn) − K(hm)‖ of equation (34), for a visible m and an invisible n.
void DescribeInteraction(const Plan& plan, double reach, Dataset& design) {
  const Structure& structure = plan.nominal.structure;
  const Subspace& hidden = structure.hidden_space;
  if (!structure.controller_identifiable || structure.visible_space.dimension() == 0 ||
      hidden.dimension() == 0) {
    return;
  }
  const auto positive = [](const Vector& v) { return v.sum() < 0 ? Vector(-v) : v; };
  const Vector m = positive(structure.visible_space.Direction(0));
  const Vector n = positive(hidden.Direction(hidden.dimension() - 1));
  std::vector<double> steps(kPointsDrawn);
  std::vector<Vector> points;
  for (int k = 0; k < kPointsDrawn; ++k)
    steps[k] = reach * std::pow(2, (k + 1 - kPointsDrawn) / 2.0);
  const double small = 1e-3 * reach;
  for (const double h : steps) points.insert(points.end(), {h * (m + n), h * m});
  for (const double h : {small, -small}) points.insert(points.end(), {h * (m + n), h * m});
  const std::vector<Matrix> K = GainsAt(plan.study.system.family, points);

  // The mixed derivative, by a central difference.
  const auto last = K.end() - 4;
  const double coefficient = (last[0] - last[1] + last[2] - last[3]).norm() / (2 * small * small);
  std::vector<double> interaction;
  std::vector<double> leading;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    interaction.push_back((K[2 * k] - K[2 * k + 1]).norm());
    leading.push_back(coefficient * steps[k] * steps[k]);
  }
  design.Set("step", steps);
  design.Set("interaction", interaction);
  design.Set("interaction_leading", leading);
}

}  // namespace

void DescribeGeometry(const Plan& plan, Dataset& design) {
  const Family& family = plan.study.system.family;
  const std::vector<double>& norms = design["theta_norm"].all();
  const double reach = *std::max_element(norms.begin(), norms.end());
  if (family.dimension() > kMaxParametersDrawn || family.states() > kMaxStatesDrawn ||
      family.inputs() > kMaxStatesDrawn || reach == 0 || !plan.study.truth.is_fixed()) {
    return;
  }
  DescribePaths(plan, reach, design);
  DescribeInteraction(plan, reach, design);
}

}  // namespace regretta
