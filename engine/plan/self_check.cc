#include "engine/plan/self_check.h"

#include <cmath>

#include "engine/model/decompositions.h"
#include "engine/model/wide_matrix.h"

namespace regretta {
namespace {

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

}  // namespace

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

}  // namespace regretta
