#include "engine/plan/truth.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "engine/model/decompositions.h"
#include "engine/model/directions.h"
#include "engine/model/horizon.h"

namespace regretta {
namespace {

std::vector<Vector> SubspaceDirections(const Study& study, const Structure& structure,
                                       Truth::Subspace subspace) {
  Matrix basis = structure.visible;
  const char* missing = "nominal feedback shows no change of these parameters";
  if (subspace == Truth::Subspace::kInvisible) {
    // Redundant directions change no plant, so they are worth running only if there is nothing
    // else.
    const Eigen::Index proper = structure.invisible.cols() - structure.redundant.cols();
    basis = proper > 0 ? structure.invisible.rightCols(proper) : structure.invisible;
    missing = "nominal feedback shows every change of these parameters";
  } else if (subspace == Truth::Subspace::kHarmful) {
    basis = structure.harmful_direction ? Matrix(*structure.harmful_direction) : Matrix();
    missing = "no invisible change of these parameters moves the optimal gain";
  }
  if (basis.cols() == 0) {
    throw StudyError(
        study.source,
        {{"truth.directions",
          fmt::format(
              "truth.directions names no direction: {}. `regretta analyze` gives the details.",
              missing)}});
  }
  std::vector<Vector> directions = DefaultDirections(static_cast<int>(basis.cols()));
  for (Vector& direction : directions) direction = basis * direction;
  return directions;
}

TruePlant SolveTruth(const Study& study, const Nominal& nominal, const Vector& theta) {
  const Family& family = study.system.family;
  TruePlant truth;
  truth.theta = theta;
  truth.plant = family.At(theta);
  auto solution = SolveLqr(truth.plant, family.Q, family.R);
  if (const auto* failure = std::get_if<LqrFailure>(&solution)) {
    const Eigen::Index shown = std::min<Eigen::Index>(theta.size(), 8);
    throw StudyError(
        study.source,
        {{"truth", fmt::format("The true plant at θ = ({:.4g}{}) has no optimal gain: {}. Its "
                               "regret is not defined, so bring truth nearer to the nominal plant.",
                               fmt::join(theta.data(), theta.data() + shown, ", "),
                               shown < theta.size() ? ", ..." : "", Describe(*failure))}});
  }
  truth.lqr = std::get<Lqr>(std::move(solution));
  const Matrix& P = truth.lqr.P;
  truth.coordinates = nominal.basis.U.transpose() * theta;
  truth.whitened = {nominal.L_inverse * truth.plant.A * nominal.L,
                    nominal.L_inverse * truth.plant.B};
  truth.whitened_P = nominal.L.transpose() * P * nominal.L;
  truth.S_root = ForgivingCholesky(truth.lqr.S).transpose();
  truth.average_cost = truth.whitened_P.trace();
  truth.start_value = study.system.x0.dot(P * study.system.x0);
  return truth;
}

}  // namespace

std::vector<Vector> ResolveDirections(const Study& study, const Structure& structure) {
  const int d = study.system.family.dimension();
  const auto& asked = study.truth.directions;
  if (const auto* spread = std::get_if<Truth::Spread>(&asked)) {
    return SpreadDirections(d, spread->count);
  }
  if (const auto* subspace = std::get_if<Truth::Subspace>(&asked)) {
    return SubspaceDirections(study, structure, *subspace);
  }
  if (std::holds_alternative<Truth::Axes>(asked)) return DefaultDirections(d);
  auto directions = std::get<std::vector<Vector>>(asked);
  for (Vector& direction : directions) direction.stableNormalize();
  return directions;
}

double TruthNorm(const Truth& truth, double radius, std::int64_t horizon) {
  return radius * std::pow(static_cast<double>(horizon), -truth.decay);
}

double HiddenNorm(const Structure& structure, const Vector& theta) {
  const Eigen::Index proper = structure.invisible.cols() - structure.redundant.cols();
  const double norm = (structure.invisible.rightCols(proper).transpose() * theta).norm();
  return norm > 1e-9 * theta.norm() ? norm : 0;
}

std::vector<TruePlant> ResolveTruths(const Study& study, const Nominal& nominal,
                                     const std::vector<Vector>& directions) {
  const Family& family = study.system.family;
  std::vector<TruePlant> truths;
  truths.reserve(study.truth.radii.size() * directions.size() * study.sampling.horizons.size());
  for (const double radius : study.truth.radii) {
    for (const Vector& direction : directions) {
      for (const std::int64_t horizon : study.sampling.horizons) {
        const Vector theta = TruthNorm(study.truth, radius, horizon) * direction;
        const bool repeated = !truths.empty() && truths.back().theta == theta;
        TruePlant truth = repeated ? truths.back() : SolveTruth(study, nominal, theta);
        truth.horizon_offset = HorizonOffset(truth.plant, family.Q, family.R, truth.lqr,
                                             study.noise.W, study.system.x0, horizon);
        truths.push_back(std::move(truth));
      }
    }
  }
  return truths;
}

}  // namespace regretta
