#include "engine/plan/reduction.h"

#include <algorithm>
#include <cmath>

#include "engine/model/decompositions.h"
#include "engine/model/lyapunov.h"
#include "engine/model/sensitivity.h"
#include "engine/plan/views.h"
#include "kernels/policies/shared_keys.h"

namespace regretta {
namespace {

constexpr int kLargestExpansion = 256;  // visible parameters

// Near 1 while the spread of an estimate fits the room that its ball leaves, and near 0 beyond
// that.
double UnprojectedShare(double spread_squared, double radius, double offset_squared) {
  const double room_squared = radius * radius - offset_squared;
  return room_squared > 0 ? 1 / (1 + std::pow(spread_squared / room_squared, 2)) : 0;
}

Matrix VisibleDirections(const ParameterBasis& basis) {
  Matrix U(basis.dimension, basis.visible);
  for (int i = 0; i < basis.visible; ++i) U.col(i) = basis.space.Direction(i);
  return U;
}

}  // namespace

std::optional<LossExpansion> ExpandLoss(const Study& study, const Nominal& nominal,
                                        const ResolvedPolicy& policy, const TruePlant& truth) {
  const Family& family = study.system.family;
  const Eigen::Index n = family.states();
  const Eigen::Index r = nominal.basis.visible;
  if (r > kLargestExpansion) return std::nullopt;
  const Matrix U = VisibleDirections(nominal.basis);
  const Vector mu = U * truth.coordinates.head(r);
  const Plant plant = family.At(mu);
  const auto solution = SolveLqr(plant, family.Q, family.R);
  const auto* lqr = std::get_if<Lqr>(&solution);
  if (lqr == nullptr) return std::nullopt;
  const Matrix G = truth.plant.A - truth.plant.B * lqr->K;
  const std::optional<Matrix> Sigma = SolveLyapunov(G, study.noise.W);
  if (!Sigma) return std::nullopt;

  // A gain error ΔK costs ‖S_root ΔK chol(Σ)‖² a step.
  const Matrix S_root = ForgivingCholesky(truth.lqr.S).transpose();
  const Matrix Sigma_root = ForgivingCholesky(*Sigma);
  const auto weighted = [&](const Matrix& gain) {
    return Vector((S_root * gain * Sigma_root).reshaped());
  };
  const std::vector<Plant> changes = ChangesAlong(family, U);
  const std::vector<Sensitivity> derivatives =
      Sensitivities(NormalizedLoop(plant, family.Q, family.R, *lqr), changes);
  Matrix DK(lqr->K.size(), r);
  Matrix L_K(n * n, r);
  for (Eigen::Index i = 0; i < r; ++i) {
    DK.col(i) = weighted(derivatives[i].DK);
    L_K.col(i) = (changes[i].A - changes[i].B * lqr->K).reshaped();
  }
  const Matrix left_inverse = SolvePositiveDefinite(Gram(L_K), L_K.transpose());
  if (!left_inverse.allFinite()) return std::nullopt;

  LossExpansion expansion{Matrix(r, n * n),   2 * DK.transpose() * weighted(lqr->K - truth.lqr.K),
                          Gram(DK),           Matrix(r, lqr->K.size()),
                          Matrix::Zero(n, n), {0}};
  const Matrix B_invisible = family.Change(truth.theta - mu).B;
  const Matrix Sigma_inverse = InvertPositiveDefinite(*Sigma);
  const Matrix& to = truth.frame.coordinates().to;
  const Matrix& from = truth.frame.coordinates().from;
  const Matrix W = MapOf(truth.frame.shared().W);
  double spread = 0;  // tr C: the estimate's squared error, times the epoch's length
  for (Eigen::Index i = 0; i < r; ++i) {
    const Matrix M = Vector(left_inverse.row(i)).reshaped(n, n);
    expansion.left_inverse.row(i) = RowByRow(from.transpose() * M * to.transpose());
    expansion.bias.row(i) = RowByRow(-B_invisible.transpose() * M);
    spread += (M.transpose() * study.noise.W * M * Sigma_inverse).trace();
  }
  const Matrix loss_rows = DK * expansion.left_inverse;
  for (const auto& row : loss_rows.rowwise()) {
    const Matrix M = Vector(row).reshaped(n, n);
    expansion.trace_weight += M * W * M.transpose();
  }

  // The correction follows the loss only while no projection acts and the Gram matrix is near its
  // mean.
  const double matrix_spread = study.noise.W.trace() * Sigma_inverse.trace();
  const double gram_spread = (to * Sigma_root).squaredNorm() * static_cast<double>(n) / W.trace();
  if (!std::isfinite(spread)) return std::nullopt;
  const double matrix_radius = policy.Option(kernels::kMatrixRadius);
  for (const kernels::Epoch& epoch : std::span(policy.epochs).first(policy.epochs.size() - 1)) {
    const auto N = static_cast<double>(epoch.steps);
    const double radius = policy.Radius(epoch.steps);
    expansion.weights.push_back(
        UnprojectedShare(spread / N, radius, mu.squaredNorm()) *
        UnprojectedShare(matrix_spread / N, matrix_radius, (G - nominal.lqr.F).squaredNorm()) /
        (1 + gram_spread / N));
  }
  return expansion;
}

// Neyman's allocation, share ∝ √(variance / cost). An epoch's variance is what the control variate
// leaves, which falls as 1/N once the projections no longer act. Its cost is that of the epoch
// before it.
std::vector<double> ThinningShares(const LossExpansion& expansion, const CostModel& cost,
                                   std::span<const kernels::Epoch> epochs) {
  const int count = static_cast<int>(epochs.size());
  std::vector<double> shares(count, 1);
  double first = 1;
  for (int j = 1; j < count; ++j) {
    const auto before = static_cast<double>(epochs[j - 1].steps);
    const double scale = std::clamp(static_cast<double>(epochs[j].steps) / before, 0.25, 2.0);
    const double variance = scale * scale * (1 - expansion.weights[j]);
    const double share =
        std::sqrt(variance / (cost.OfEpoch(epochs[j - 1]) + (j == 1 ? cost.update() : 0)));
    if (j == 1) first = share;
    shares[j] = std::min(1.0, share / first);
  }
  for (int j = count - 2; j > 0; --j) shares[j] = std::max(shares[j], shares[j + 1]);
  return shares;
}

int ThinnedDepth(std::span<const double> shares, std::int64_t trajectory) {
  // Each 64 trajectories in a row share a depth, so the jackknife's folds get equal counts. The
  // multiples of the golden ratio spread evenly over [0, 1) in every stretch and every shard.
  constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;
  const std::uint64_t fraction = static_cast<std::uint64_t>(trajectory / 64) * kGolden;
  const double u =
      trajectory < kUnthinnedTrajectories ? 0 : static_cast<double>(fraction) * 0x1p-64;
  return static_cast<int>(
      std::count_if(shares.begin(), shares.end(), [u](double share) { return u <= share; }));
}

}  // namespace regretta
