#include "kernels/policies/learner-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

Projection ProjectToBall(const Matrix& x, const Lanes& radius) {
  const Lanes norm = Sqrt(SquaredNorm(x));
  const Mask outside = radius < norm;
  return {Select(outside, radius / norm, 1) * x, outside};
}

void Learner::Start(std::span<Turn> turns) {
  Action& action = turns.front().action;
  action.estimate = Matrix::Zero(settings_.kind->EstimatedCount(model_.basis), 1);
  action = Start(std::move(action));
}

void Learner::Update(std::span<Turn> turns) { turns.front().action = Update(*turns.front().data); }

LinearPlant Learner::PlantAt(const Matrix& theta) const {
  const int n = model_.states();
  const Basis& basis = model_.basis;
  const Matrix E =
      basis.row_space.rows > 0
          ? theta.Reshaped(theta.rows / n, n).T() * basis.row_space.Rows(0, theta.rows / n)
          : Matrix((theta.T() * basis.directions.Rows(0, theta.rows))
                       .Reshaped(n, n + model_.inputs()));
  Matrix B = model_.B0 + E.Cols(n, model_.inputs());
  return {model_.F0 + E.Cols(0, n) + B * model_.K0, std::move(B)};
}

Action Learner::PlayOrKeepLast(Gain gain, Projection theta, const Action& last) {
  const Mask& exists = gain.exists;
  if (All(exists)) return {std::move(gain.K), std::move(theta.point), theta.projected};
  return {Select(exists, gain.K, last.K), Select(exists, theta.point, last.estimate),
          theta.projected & exists, !exists};
}

Action Learner::CertaintyEquivalent(Projection theta, const Action& last) const {
  Gain gain = OptimalGain(model_, PlantAt(theta.point));
  return PlayOrKeepLast(std::move(gain), std::move(theta), last);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
