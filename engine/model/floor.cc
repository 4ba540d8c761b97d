#include "engine/model/floor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/model/decompositions.h"
#include "engine/model/experiment_design.h"
#include "engine/model/lyapunov.h"
#include "engine/model/normalized_loop.h"
#include "engine/model/sensitivity.h"

namespace regretta {
namespace {

using Eigen::Index;

// The true plant where S = I and Σ = I, so that nothing below depends on the user's units.
class WhitenedLoop {
 public:
  WhitenedLoop(const Family& family, const Lqr& lqr, const Matrix& W, const Vector& x0)
      : normalized_(family, lqr) {
    const Matrix noise_root = normalized_.states().States(ForgivingCholesky(W));
    const Matrix noise = Gram(noise_root.transpose());
    const Matrix& F = normalized_.lqr().F;
    state_root_ =
        ForgivingCholesky(SolveLyapunov(F, noise).value_or(NotANumber(F.rows(), F.cols())));
    loop_ = {SolveLower(state_root_, F * state_root_),
             SolveLower(state_root_, normalized_.plant().B),
             Gram(SolveLower(state_root_, noise_root).transpose()),
             SolveLower(state_root_, normalized_.states().States(x0))};
  }

  [[nodiscard]] const PerturbedLoop& loop() const { return loop_; }

  // Rows of [A B] as functions of (x, δ).
  [[nodiscard]] Matrix OfRows(const Plant& rows) const {
    const Plant moved = normalized_.OfRows(rows);
    return SideBySide(moved.ClosedLoop(normalized_.lqr().K) * state_root_, moved.B);
  }

  // The columns vec(DK), whose Gram matrix is H.
  [[nodiscard]] Matrix GainErrors(std::vector<Plant> changes) const {
    for (Plant& change : changes) change = normalized_.Of(change);
    return GainDerivatives(normalized_, changes, state_root_);
  }

 private:
  NormalizedLoop normalized_;
  Matrix state_root_;  // of Σ
  PerturbedLoop loop_;
};

// For X_0 = 0 and X_{t+1} = F X_t F' + W, by the binary digits of `steps`.
struct Covariances {
  Matrix last;  // at t = steps
  Matrix sum;   // over t < steps
};
Covariances CovariancesOver(const Matrix& F, const Matrix& W, std::uint64_t steps) {
  Matrix power = Matrix::Identity(F.rows(), F.cols());
  Matrix X = Matrix::Zero(F.rows(), F.cols());
  Matrix sum = X;
  for (int digit = static_cast<int>(std::bit_width(steps)) - 1; digit >= 0; --digit) {
    const auto t = static_cast<double>(steps >> (digit + 1));
    sum += t * X + power * sum * power.transpose();
    X += power * X * power.transpose();
    power = power * power;
    if ((steps >> digit) % 2 == 0) continue;
    sum += X;
    X = F * X * F.transpose() + W;
    power = F * power;
  }
  return {X, sum};
}

// The M of the warm-up.
Matrix WarmupMoments(const WhitenedLoop& whitened, const Knowledge& knowledge) {
  const auto& [F, B, W, x0] = whitened.loop();
  const Index n = B.rows();
  const Index m = B.cols();
  Matrix M = Matrix::Zero(n + m, n + m);
  if (knowledge.warmup_steps == 0) return M;
  // u + gain·x = σ·η, solved for δ = feedback·x + noise·η.
  const Matrix rows = whitened.OfRows({knowledge.warmup_gain, Matrix::Identity(m, m)});
  const Matrix to_input = Solve(rows.rightCols(m), Matrix::Identity(m, m));
  const Matrix feedback = -(to_input * rows.leftCols(n));
  Matrix noise = knowledge.warmup_exploration_std * to_input;
  if (knowledge.warmup_shape.size() > 0) noise = noise * knowledge.warmup_shape.asDiagonal();

  const Matrix loop = F + B * feedback;
  const std::int64_t steps = knowledge.warmup_steps;
  const Matrix states = CovariancesOver(loop, W + Gram((B * noise).transpose()), steps).sum +
                        CovariancesOver(loop, x0 * x0.transpose(), steps).last;
  const Matrix lift = SideBySide(Matrix::Identity(n, n), feedback.transpose());
  M = lift.transpose() * states * lift;
  M.bottomRightCorner(m, m) += static_cast<double>(steps) * Gram(noise.transpose());
  return M;
}

// A group along the parameters themselves, before any warm-up.
struct RawGroup {
  std::vector<double> precisions;  // of the prior
  Matrix scores;                   // as in ParameterGroup
  Matrix gain_errors;              // H is their Gram matrix
};

// A root of W whose columns are directions in which the rows of the plant have independent errors,
// under both the prior and the data.
std::optional<Matrix> IndependentRows(const KroneckerForm& form, const Matrix& W,
                                      const Vector& deviations) {
  Matrix root = ForgivingCholesky(W);
  if (W.isDiagonal(0)) return root;
  const Matrix entries = form.EntriesOf(deviations);
  for (Index a = 1; a < entries.rows(); ++a) {
    if (entries.row(a) != entries.row(0)) return std::nullopt;
  }
  return root * RightSvd(root).V;
}

// One group for each such direction. Groups that differ only in H are one, with the sum of them.
std::vector<RawGroup> GroupsOfRows(const WhitenedLoop& whitened, const KroneckerForm& form,
                                   const Matrix& directions, const Vector& deviations) {
  const Index n = directions.rows();
  std::vector<RawGroup> groups;
  for (Index a = 0; a < n; ++a) {
    std::vector<Plant> rows;
    std::vector<Plant> changes;
    std::vector<double> precisions;
    for (Index j = 0; j < form.selection.rows(); ++j) {
      const double deviation = deviations[form.parameters(a, j)];
      if (deviation == 0) continue;
      rows.push_back(Plant::Split(form.selection.row(j), n));
      changes.push_back({directions.col(a) * rows.back().A, directions.col(a) * rows.back().B});
      precisions.push_back((directions.col(a) / deviation).squaredNorm());
    }
    if (rows.empty()) continue;
    RawGroup group{
        std::move(precisions),
        VecColumns(rows, [&](const Plant& row) { return whitened.OfRows(row); }).transpose(),
        whitened.GainErrors(std::move(changes))};
    const auto twin = std::ranges::find_if(groups, [&](const RawGroup& other) {
      return other.precisions == group.precisions && other.scores == group.scores;
    });
    if (twin == groups.end()) {
      groups.push_back(std::move(group));
    } else {
      twin->gain_errors =
          SideBySide(twin->gain_errors.transpose(), group.gain_errors.transpose()).transpose();
    }
  }
  return groups;
}

// All the unknown parameters as one group, with a G_r for each row of W^(−½)·E that they move.
std::vector<RawGroup> OneGroup(const WhitenedLoop& whitened, const Family& family, const Matrix& W,
                               const Vector& deviations) {
  std::vector<Plant> changes;
  std::vector<double> precisions;
  for (int i = 0; i < family.dimension(); ++i) {
    if (deviations[i] == 0) continue;
    changes.push_back(family.Parameter(i));
    precisions.push_back(1 / (deviations[i] * deviations[i]));
  }
  if (changes.empty()) return {};
  const Matrix weight = Whitening(W);
  const Matrix all = VecColumns(changes, [&](const Plant& change) -> Matrix {
                       return whitened.OfRows({weight * change.A, weight * change.B}).transpose();
                     }).transpose();
  const Index k = family.states() + family.inputs();
  Matrix scores = all.leftCols(k);
  for (Index first = k; first < all.cols(); first += k) {
    if (!all.middleCols(first, k).isZero(0)) scores = SideBySide(scores, all.middleCols(first, k));
  }
  return {{std::move(precisions), std::move(scores), whitened.GainErrors(std::move(changes))}};
}

std::vector<RawGroup> GroupsOf(const WhitenedLoop& whitened, const Family& family, const Matrix& W,
                               const Vector& deviations) {
  if (const std::optional<KroneckerForm> form = KroneckerFormOf(family)) {
    if (const std::optional<Matrix> directions = IndependentRows(*form, W, deviations)) {
      return GroupsOfRows(whitened, *form, *directions, deviations);
    }
  }
  return OneGroup(whitened, family, W, deviations);
}

// The group in a basis in which Λ₀ = I, and the information of optimal feedback is diagonal. After
// 2⁵⁰ steps, the round-off of that information would otherwise drown the hidden directions.
std::variant<ParameterGroup, FloorFailure> Whiten(const RawGroup& raw, double j,
                                                  const Matrix& warmup, Index states) {
  const Index k = warmup.rows();
  const Matrix scores = std::sqrt(j) * raw.scores;
  Matrix precision = Vector::Map(raw.precisions.data(), scores.rows()).asDiagonal();
  Matrix feedback(scores.rows(), 0);
  for (Index first = 0; first < scores.cols(); first += k) {
    const Matrix G = scores.middleCols(first, k);
    precision += G * warmup * G.transpose();
    feedback = SideBySide(feedback, scores.middleCols(first, states));
  }
  if (!precision.allFinite()) return FloorFailure::kNoConvergence;
  constexpr double kRoundOff = 1e-14;
  if (std::ranges::min(raw.precisions) == 0 && !ScaledEigenvaluesExceed(precision, kRoundOff)) {
    return FloorFailure::kUninformed;
  }
  const Matrix whitening = Whitening(precision);
  if (!whitening.allFinite()) return FloorFailure::kNoConvergence;
  const Matrix basis = whitening.transpose() * RightSvd((whitening * feedback).transpose()).V;
  return ParameterGroup{SemidefiniteRoot(Gram(raw.gain_errors * basis)),
                        basis.transpose() * scores};
}

// The recursion at the step t. Until the next node, the cost of a step falls as a power of t.
struct Node {
  double t = 0;
  double loss = 0;
  double cost = 0;

  // The loss at T, by the Euler–Maclaurin formula.
  [[nodiscard]] double LossAt(double T, double exponent) const {
    if (T <= t + 1) return loss + (T - t) * cost;
    const double span = std::log(T / t);
    const double growth = (exponent + 1) * span;
    const double integral = t * span * (growth == 0 ? 1 : std::expm1(growth) / growth);
    return loss + cost * (integral - std::expm1(exponent * span) / 2);
  }
};

// Takes the first eight steps one by one, and then strides of a quarter of t.
std::vector<double> Recurse(ExperimentDesign& design, std::span<const std::int64_t> horizons) {
  std::vector<double> floors;
  Node node{0, 0, design.FirstCost()};
  double exponent = 0;
  while (floors.size() < horizons.size() && !std::isnan(node.cost)) {
    const double t = node.t + std::max(1.0, std::floor(node.t / 4));
    const double cost = design.LeastCost(t, node.LossAt(t, exponent));
    if (node.t > 0) exponent = std::log(cost / node.cost) / std::log(t / node.t);
    for (const std::int64_t horizon : horizons.subspan(floors.size())) {
      if (static_cast<double>(horizon) > t) break;
      floors.push_back(node.LossAt(static_cast<double>(horizon), exponent));
    }
    node = {t, node.LossAt(t, exponent), cost};
  }
  return floors;
}

}  // namespace

bool Knowledge::operator==(const Knowledge& other) const {
  return deviations == other.deviations && warmup_steps == other.warmup_steps &&
         (warmup_steps == 0 || (warmup_exploration_std == other.warmup_exploration_std &&
                                warmup_gain == other.warmup_gain &&
                                std::ranges::equal(warmup_shape, other.warmup_shape)));
}

int CoupledParameters(const Family& family, const Matrix& W, const Vector& deviations) {
  const std::optional<KroneckerForm> form = KroneckerFormOf(family);
  const bool by_rows = form && IndependentRows(*form, W, deviations);
  return static_cast<int>(by_rows ? form->selection.rows() : (deviations.array() != 0).count());
}

std::variant<std::vector<double>, FloorFailure> LossFloor(const Family& family, const Lqr& lqr,
                                                          const SmoothNoise& noise,
                                                          const Vector& x0,
                                                          const Knowledge& knowledge,
                                                          std::span<const std::int64_t> horizons) {
  const WhitenedLoop whitened(family, lqr, noise.W, x0);
  const Matrix warmup = WarmupMoments(whitened, knowledge);
  std::vector<ParameterGroup> groups;
  for (const RawGroup& raw : GroupsOf(whitened, family, noise.W, knowledge.deviations)) {
    auto group = Whiten(raw, noise.j, warmup, family.states());
    if (const auto* failure = std::get_if<FloorFailure>(&group)) return *failure;
    groups.push_back(std::get<ParameterGroup>(std::move(group)));
  }
  ExperimentDesign design(whitened.loop(), std::move(groups));
  // Where no direction moves the gain, H is the square of round-off.
  constexpr double kRoundOff = 1e-24;
  if (design.FirstCost() <= kRoundOff * lqr.P.cwiseProduct(noise.W).sum()) {
    return std::vector(horizons.size(), 0.0);
  }
  std::vector<double> floors = Recurse(design, horizons);
  if (floors.size() < horizons.size() || !std::isfinite(floors.back())) {
    return FloorFailure::kNoConvergence;
  }
  return floors;
}

}  // namespace regretta
