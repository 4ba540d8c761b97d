#include "engine/plan/truth.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/joined.h"
#include "engine/model/decompositions.h"
#include "engine/model/directions.h"
#include "engine/model/fit.h"
#include "engine/model/horizon.h"
#include "engine/model/wide_matrix.h"
#include "engine/plan/changes.h"

namespace regretta {
namespace {

std::vector<Vector> SubspaceDirections(const Study& study, const Structure& structure,
                                       Truth::Subspace named) {
  Subspace space = structure.visible_space;
  const char* missing = "nominal feedback shows no change of these parameters";
  if (named == Truth::Subspace::kInvisible) {
    // Redundant directions change no plant, so they are run only if there is nothing else.
    const bool hides = structure.hidden_space.dimension() > 0;
    space = hides ? structure.hidden_space : structure.redundant_space;
    missing = "nominal feedback shows every change of these parameters";
  } else if (named == Truth::Subspace::kHarmful) {
    space = structure.harmful_direction ? Subspace(*structure.harmful_direction) : Subspace();
    missing = "no invisible change of these parameters moves the optimal gain";
  }
  if (space.dimension() == 0) {
    Refuse(study, "truth.directions",
           fmt::format(
               "truth.directions names no direction: {}. `regretta analyze` gives the details.",
               missing));
  }
  std::vector<Vector> directions = DefaultDirections(space.dimension());
  for (Vector& direction : directions) direction = space.At(direction);
  return directions;
}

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

// "The true plant", and where it lies if the study has several.
std::string NameOfTruth(const Study& study, const Vector& theta) {
  if (study.truth.plant)
    return study.truth.stacked() > 0 ? "Plant 0 of the stack" : "The true plant";
  constexpr Eigen::Index kShown = 8;
  std::vector<std::string> entries;
  for (const double entry : theta.head(std::min(theta.size(), kShown))) {
    entries.push_back(fmt::format("{:.4g}", entry));
  }
  if (theta.size() > kShown) entries.emplace_back("...");
  return fmt::format("The true plant at θ = ({})", Joined(entries, ", "));
}

// `power` is the loop under the gain error D, and both are in the simulated plant's coordinates.
double LossBySquaring(const TruePlant& truth, Matrix power, const Matrix& D, const Vector& x,
                      int squarings) {
  Matrix sum = Gram(truth.frame.coordinates().States(x).transpose());
  for (int k = 0; k < squarings; ++k) {
    sum += power * sum * power.transpose();
    power = power * power;
  }
  return truth.lqr.S.cwiseProduct(D * sum * D.transpose()).sum();
}

double LossByStepping(const TruePlant& truth, const Matrix& gain, const Vector& x, int squarings) {
  const WideMatrix D = Widened(truth.lqr.K) - Widened(gain);
  const WideMatrix G = Widened(truth.plant.A) - Widened(truth.plant.B) * Widened(gain);
  WideMatrix states(x.size(), Eigen::Index{1} << squarings);
  states.col(0) = Widened(x);
  for (Eigen::Index t = 1; t < states.cols(); ++t) states.col(t) = G * states.col(t - 1);
  const Matrix gaps = Rounded(D * states);
  return (ForgivingCholesky(truth.lqr.S).transpose() * gaps).squaredNorm();
}

// A wrong loss looks like any other, so none is reported for a plant that fails this check. A gain
// that is not stabilizing magnifies round-off in any coordinates, and so tells nothing of these.
void RequireAccurateLosses(const Study& study, const Nominal& nominal, const TruePlant& truth) {
  constexpr double kLargestError = 1e-5;
  const Matrix& gain = nominal.first_gain;
  const Vector noise =
      nominal.W_root * ScatteredDirections(study.system.family.states(), 1).front();
  const double error = HeldLossError(truth, gain, noise);
  if (error <= kLargestError || SpectralRadius(truth.plant.ClosedLoop(gain)) >= 1) return;
  Refuse(study, "truth",
         fmt::format("{} is too ill-conditioned to simulate in double precision: a loss that was "
                     "computed in two ways differs by {:.1g} of its size. If the model is in a "
                     "companion form, give it in physical or modal states.",
                     NameOfTruth(study, truth.theta), error));
}

}  // namespace

void Refuse(const Study& study, const std::string& key, const std::string& message) {
  throw StudyError(study.source, {{key, message}});
}

Lqr RegulatorOf(const Study& study, const Plant& plant, const std::string& key,
                const std::string& name) {
  const Family& family = study.system.family;
  auto solution = SolveLqr(plant, family.Q, family.R);
  if (auto* lqr = std::get_if<Lqr>(&solution)) return std::move(*lqr);
  Refuse(study, key,
         fmt::format("{} has no optimal gain: {}. Its regret is not defined.", name,
                     Describe(std::get<LqrFailure>(solution), plant, family.Q)));
}

double TruthGrid::Norm(double radius, std::int64_t horizon) const {
  return radius * std::pow(static_cast<double>(horizon), -decay);
}

TruthGrid ResolveGrid(const Study& study, const Structure& structure) {
  const Truth& truth = study.truth;
  if (!truth.plant) return {truth.radii, ResolveDirections(study, structure), truth.decay};
  const auto [theta, distance] = FitPlant(study.system.family, *truth.plant);
  const double norm = theta.norm();
  return {{norm}, {norm > 0 ? Vector(theta / norm) : Vector::Unit(theta.size(), 0)}, 0, distance};
}

TruePlant SolveTruth(const Study& study, const Nominal& nominal, const Vector& theta,
                     std::span<const std::int64_t> horizons) {
  const Family& family = study.system.family;
  const Vector& x0 = study.system.x0;
  TruePlant truth;
  truth.theta = theta;
  truth.coordinates = nominal.basis.space.CoordinatesOf(theta);
  truth.plant = study.truth.plant ? *study.truth.plant : family.At(theta);
  truth.lqr = RegulatorOf(study, truth.plant, "truth", NameOfTruth(study, theta));
  truth.frame =
      Frame(study, nominal, ContractingCoordinates(truth.plant, family.Q, family.R, truth.lqr));
  truth.framed = truth.frame.coordinates().Of(truth.plant);
  truth.rows.resize(1, truth.frame.row_size());
  truth.frame.Write(truth.framed, truth.lqr, truth.coordinates, truth.rows.data());
  RequireAccurateLosses(study, nominal, truth);
  truth.start_value = x0.dot(truth.lqr.P * x0);
  truth.horizons.assign(horizons.begin(), horizons.end());
  truth.horizon_offsets =
      HorizonOffsets(truth.plant, family.Q, family.R, truth.lqr, study.noise.W, x0, horizons);
  if (!study.truth.changes.empty()) ApplyChanges(study, nominal, truth);
  return truth;
}

PlantRow TruePlant::At(std::int64_t t) const {
  const auto until = rows.col(0);  // PlantRow::until()
  const auto row =
      std::upper_bound(until.begin(), until.end(), static_cast<double>(t)) - until.begin();
  return frame.FieldsOf(&rows(row, 0));
}

double TruePlant::AverageCost(std::int64_t T) const {
  const PlantRow last = At(T - 1);
  return last.average_cost() + last.cost_surplus() / static_cast<double>(T);
}

bool TruePlant::IsStabilizedBy(const Matrix& gain) const {
  return SpectralRadius(framed.ClosedLoop(frame.coordinates().Gain(gain))) < 1;
}

double HeldLossError(const TruePlant& truth, const Matrix& gain, const Vector& x) {
  const Matrix D = (truth.lqr.K - gain) * truth.frame.coordinates().from;
  const Matrix G = CopyOf(truth.At(0).F) + CopyOf(truth.At(0).B) * D;
  // The squarings of a large loop cancel, and that error shows only after many of them.
  const bool large = G.squaredNorm() > 100 * static_cast<double>(G.rows());
  const int squarings = large ? 10 : 5;
  const double right = LossByStepping(truth, gain, x, squarings);
  const double error = std::abs(LossBySquaring(truth, G, D, x, squarings) - right);
  // A loss below this share of the optimal cost from x is itself no more than round-off.
  constexpr double kNoLoss = 1e-9;
  const double cost = x.cwiseAbs2().dot(truth.lqr.P.diagonal().cwiseAbs());
  return error == 0 ? 0 : error / (right + kNoLoss * cost);
}

double HiddenNorm(const Structure& structure, const Vector& theta) {
  const double norm = structure.hidden_space.CoordinatesOf(theta).norm();
  return norm > 1e-9 * theta.norm() ? norm : 0;
}

}  // namespace regretta
