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
  const Matrix G = truth.plant.ClosedLoop(lqr->K);
  const std::optional<Matrix> Sigma = SolveLyapunov(G, study.noise.W);
  if (!Sigma) return std::nullopt;

  // A gain error ΔK costs ‖S_root ΔK chol(Σ)‖² a step.
  const Matrix S_root = ForgivingCholesky(truth.lqr.S).transpose();
  const Matrix Sigma_root = ForgivingCholesky(*Sigma);
  const auto weighted = [&](const Matrix& gain) { return Vec(S_root * gain * Sigma_root); };
  const std::vector<Plant> changes = Subspace(U).FactorChanges(family);
  const std::vector<Sensitivity> derivatives =
      Sensitivities(NormalizedLoop(plant, family.Q, family.R, *lqr), changes);
  Matrix DK(lqr->K.size(), r);
  Matrix L_K(n * n, r);
  for (Eigen::Index i = 0; i < r; ++i) {
    DK.col(i) = weighted(derivatives[i].DK);
    L_K.col(i) = Vec(changes[i].ClosedLoop(lqr->K));
  }
  // Column i is row i of the left inverse of L_K.
  const Matrix dual_basis = L_K * InvertPositiveDefinite(Gram(L_K));

  const Matrix B_invisible = family.Change(truth.theta - mu).B;
  const Matrix Sigma_inverse = InvertPositiveDefinite(*Sigma);
  const Matrix& to = truth.frame.coordinates().to;
  const Matrix& from = truth.frame.coordinates().from;
  Matrix in_frame(n * n, r);
  Matrix bias(lqr->K.size(), r);
  double spread = 0;  // tr C: the estimate's squared error, times the epoch's length
  for (Eigen::Index i = 0; i < r; ++i) {
    const Matrix M = Reshaped(dual_basis.col(i), n, n);
    in_frame.col(i) = RowByRow(from.transpose() * M * to.transpose());
    bias.col(i) = RowByRow(-(B_invisible.transpose() * M));
    spread += (M.transpose() * study.noise.W * M * Sigma_inverse).trace();
  }
  if (!std::isfinite(spread)) return std::nullopt;

  const Matrix W = CopyOf(truth.frame.shared().W);
  const Matrix losses = in_frame * DK.transpose();
  Matrix trace_weight = Matrix::Zero(n, n);
  for (Eigen::Index k = 0; k < losses.cols(); ++k) {
    const Matrix M = Reshaped(losses.col(k), n, n);
    trace_weight += M * W * M.transpose();
  }

  // The correction follows the loss only while no projection acts and the Gram matrix is near its
  // mean.
  const double matrix_spread = study.noise.W.trace() * Sigma_inverse.trace();
  const double gram_spread = (to * Sigma_root).squaredNorm() * static_cast<double>(n) / W.trace();
  const double matrix_radius = policy.Option(kernels::kMatrixRadius);
  Vector weights = Vector::Zero(std::ssize(policy.epochs));
  for (Eigen::Index j = 1; j < weights.size(); ++j) {
    const std::int64_t steps = policy.epochs[j - 1].steps;
    const auto N = static_cast<double>(steps);
    weights[j] =
        UnprojectedShare(spread / N, policy.Radius(steps), mu.squaredNorm()) *
        UnprojectedShare(matrix_spread / N, matrix_radius, (G - nominal.lqr.F).squaredNorm()) /
        (1 + gram_spread / N);
  }
  Numbers numbers;
  return LossExpansion{
      {.left_inverse = numbers.Keep(in_frame.transpose()),
       .gradient = numbers.Keep(2 * (DK.transpose() * weighted(lqr->K - truth.lqr.K))),
       .hessian = numbers.Keep(Gram(DK)),
       .bias = numbers.Keep(bias.transpose()),
       .trace_weight = numbers.Keep(trace_weight),
       .weights = {numbers.Keep(weights).data, policy.epochs.size()}},
      numbers};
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
