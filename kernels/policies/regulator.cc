#include "kernels/policies/regulator-inl.h"

#include "kernels/algebra/cyclic_reduction-inl.h"
#include "kernels/algebra/moments-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

Gain GainByDoubling(const Model& model, const LinearPlant& plant) {
  const auto& [coordinates, Q, P0] = model.frame;
  const auto& [to, from] = coordinates;
  if (to.rows == 0) return OptimalGain(plant.A, plant.B, Q, model.R, P0);
  const Gain moved = OptimalGain(to * plant.A * from, to * plant.B, Q, model.R, P0);
  return {moved.K * to, moved.exists};
}

Gain OptimalGain(const Model& model, const LinearPlant& plant) {
  const auto& [Q_inverse, R_inverse] = model.inverse_weights;
  if (Q_inverse.rows == 0) return GainByDoubling(model, plant);
  Gain quick = GainByCyclicReduction(plant.A, plant.B, model.Q, Q_inverse, R_inverse,
                                     kLargestCyclicCondition);
  if (All(quick.exists)) return quick;
  const Gain sure = GainByDoubling(model, plant);
  return {Select(quick.exists, quick.K, sure.K), quick.exists | sure.exists};
}

namespace regulator {

// As in OptimalGain, P − P0 solves a Riccati equation about the gain that is greedy for P0.
Regulator Solve(const Matrix& Theta, const Matrix& H, const Matrix& P0) {
  const int n = Theta.rows;
  const int m = Theta.cols - n;
  const View<Lanes> B = Theta.Cols(n, m);
  const Matrix M = H.Rows(n, m) + B.T() * P0 * Theta;
  const Matrix M_uu_inverse = Inverse(Matrix(M.Cols(n, m)));
  const Matrix greedy = M_uu_inverse * M.Cols(0, n);
  const Matrix joint = BelowIdentity(-1 * greedy);
  const Matrix F = Theta * joint;
  const Matrix residual = Congruence(joint.T(), H) + Congruence(F.T(), P0) - P0;

  const auto [X, solved] = Doubling(F, Congruence(B, M_uu_inverse), residual, P0);
  const Matrix BtX = B.T() * X;
  const Cholesky M_uu(M.Cols(n, m) + SymmetricProduct(BtX, B));
  return {{greedy + M_uu.Solve(BtX * F), solved & M_uu.definite()}, P0 + X};
}

}  // namespace regulator

Regulator Lqr(const Model& model, const Matrix& Theta, const Matrix& H) {
  const auto& [to, from] = model.frame.coordinates;
  const Matrix P0(model.frame.P0);
  if (to.rows == 0) return regulator::Solve(Theta, H, P0);
  const Matrix back = BlockDiagonal(from, Matrix::Identity(Theta.cols - Theta.rows));
  const Regulator moved = regulator::Solve(to * Theta * back, Congruence(back.T(), H), P0);
  return {{moved.gain.K * to, moved.gain.exists}, Congruence(to.T(), moved.P)};
}

Covariance StationaryCovariance(const Model& model, const Matrix& F, const Matrix& W) {
  constexpr std::int64_t kForever = std::int64_t{1} << 40;
  const auto& [to, from] = model.frame.coordinates;
  const bool moves = to.rows > 0;
  const SecondMoments moments = Propagate(moves ? to * F * from : F, moves ? Congruence(to, W) : W,
                                          Matrix::Zero(F.rows, 1), kForever, Wanted::kLast);
  return {moves ? Congruence(from, moments.last) : moments.last, moments.settled};
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
