#include "kernels/policies/regulator-inl.h"

#include "kernels/algebra/cyclic_reduction-inl.h"
#include "kernels/algebra/moments-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace {

Gain GainByDoubling(const Model& model, const LinearPlant& plant) {
  const auto& [to, from] = model.frame.coordinates;
  const Matrix Q(model.frame.Q);
  const Matrix R(model.R);
  const Matrix P0(model.frame.P0);
  if (to.rows == 0) return Lqr(plant.A, plant.B, {Q, R}, P0).gain;
  const Gain moved = Lqr(to * plant.A * from, to * plant.B, {Q, R}, P0).gain;
  return {moved.K * to, moved.exists};
}

}  // namespace

Gain OptimalGain(const Model& model, const LinearPlant& plant) {
  const auto& [Q_inverse, R_inverse] = model.inverse_weights;
  if (Q_inverse.rows == 0) return GainByDoubling(model, plant);
  Gain quick = GainByCyclicReduction(plant.A, plant.B, model.Q, Q_inverse, R_inverse,
                                     kLargestCyclicCondition);
  if (All(quick.exists)) return quick;
  const Gain sure = GainByDoubling(model, plant);
  return {Select(quick.exists, quick.K, sure.K), quick.exists | sure.exists};
}

Regulator Lqr(const Model& model, const Matrix& Theta, const Matrix& H) {
  const int n = Theta.rows;
  const int m = Theta.cols - n;
  const auto& [to, from] = model.frame.coordinates;
  const Matrix P0(model.frame.P0);
  const View<Lanes> A = Theta.Cols(0, n);
  const View<Lanes> B = Theta.Cols(n, m);
  const StageCost cost{H.Block(0, 0, n, n), H.Block(n, n, m, m), H.Block(n, 0, m, n)};
  if (to.rows == 0) return Lqr(A, B, cost, P0);
  const Regulator moved =
      Lqr(to * A * from, to * B, {Congruence(from.T(), cost.Q), cost.R, cost.N * from}, P0);
  return {{moved.gain.K * to, moved.gain.exists}, Congruence(to.T(), moved.P)};
}

Regulator OptimalRegulator(const Model& model, const Matrix& Theta) {
  const int n = Theta.rows;
  const auto& [Q_inverse, R_inverse] = model.inverse_weights;
  if (Q_inverse.rows == 0) return Lqr(model, Theta, BlockDiagonal(model.Q, model.R));
  Regulator quick;
  quick.gain =
      GainByCyclicReduction(Matrix(Theta.Cols(0, n)), Matrix(Theta.Cols(n, model.inputs())),
                            model.Q, Q_inverse, R_inverse, kLargestCyclicCondition, &quick.P);
  const Mask& exists = quick.gain.exists;
  if (All(exists)) return quick;
  const Regulator sure = Lqr(model, Theta, BlockDiagonal(model.Q, model.R));
  return {{Select(exists, quick.gain.K, sure.gain.K), exists | sure.gain.exists},
          Select(exists, quick.P, sure.P)};
}

Covariance StationaryCovariance(const Model& model, const Matrix& F, const Matrix& W) {
  // A loop that has not settled by then is as good as unstable.
  constexpr std::int64_t kPatience = std::int64_t{1} << 40;
  const auto& [to, from] = model.frame.coordinates;
  const bool moves = to.rows > 0;
  const SecondMoments moments = Propagate(moves ? to * F * from : F, moves ? Congruence(to, W) : W,
                                          Matrix::Zero(F.rows, 1), kPatience, Wanted::kLast);
  return {moves ? Congruence(from, moments.last) : moments.last, moments.settled};
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
