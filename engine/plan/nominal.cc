#include "engine/plan/nominal.h"

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/lyapunov.h"
#include "kernels/model.h"

namespace regretta {
namespace {

// An epoch's sums are good to about 1e-12 of the states' covariance, so no residual is known to be
// smaller than that. A state that the noise never reaches borrows the scale of the others.
Matrix NoiseFloor(const Lqr& lqr, const Matrix& W) {
  const Matrix Sigma = SolveLyapunov(lqr.F, W).value_or(W);
  Matrix floor = 1e-10 * Sigma;
  for (Eigen::Index i = 0; i < W.rows(); ++i)
    floor(i, i) += 1e-12 * (Sigma(i, i) > 0 ? Sigma(i, i) : Sigma.trace());
  return floor;
}

Lqr RegulatorOfNoPlant(const Family& family) {
  return {family.Q, family.R, Matrix::Zero(family.inputs(), family.states()),
          Matrix::Zero(family.states(), family.states())};
}

// Whether the estimates, which lie about the nominal plant, will mostly pass the tests of
// kernels/algebra/cyclic_reduction-inl.h. The inverse of a singular Q is huge or NaN, and fails.
bool SuitsCyclicReduction(const Family& family, const Lqr& lqr, const Matrix& Q_inverse,
                          const Matrix& R_inverse) {
  const auto& [A, B] = family.nominal;
  const Matrix scales = Q_inverse + B * R_inverse * B.transpose() + A * Q_inverse * A.transpose();
  const double condition = scales.diagonal().cwiseProduct(lqr.P.diagonal()).mean();
  return condition <= kernels::kLargestCyclicCondition / 2 &&
         IsWellConditioned(family.R, R_inverse) &&
         SpectralRadius(lqr.F) <= 0.93;  // which takes all but one of the rounds
}

kernels::DoublingFrame DoublingFrameOf(const Family& family, const Lqr& lqr, Numbers& numbers) {
  const Coordinates frame = ContractingCoordinates(family.nominal, family.Q, family.R, lqr);
  if (IsWellConditioned(frame.to, frame.from))
    return {{}, numbers.Keep(family.Q), numbers.Keep(lqr.P)};
  return {{numbers.Keep(frame.to), numbers.Keep(frame.from)},
          numbers.Keep(frame.Cost(family.Q)),
          numbers.Keep(frame.Cost(lqr.P))};
}

kernels::InverseWeights InverseWeightsOf(const Family& family, const Lqr& lqr, Numbers& numbers) {
  const Matrix Q_inverse = InvertPositiveDefinite(family.Q);
  const Matrix R_inverse = InvertPositiveDefinite(family.R);
  if (!SuitsCyclicReduction(family, lqr, Q_inverse, R_inverse)) return {};
  return {numbers.Keep(Q_inverse), numbers.Keep(R_inverse)};
}

}  // namespace

bool IsWellConditioned(const Matrix& map, const Matrix& inverse) {
  return map.norm() * inverse.norm() <= 1e3 * static_cast<double>(map.rows());
}

Nominal AnalyzeNominal(const CheckedStudy& checked) {
  const System& system = checked.study.system;
  const Family& family = system.family;
  const Matrix& W = checked.study.noise.W;
  Nominal nominal;
  nominal.lqr = checked.lqr ? *checked.lqr : RegulatorOfNoPlant(family);
  nominal.structure = AnalyzeStructure(family, nominal.lqr, system.rank_tolerance);
  nominal.basis = ChooseBasis(family, nominal.lqr.K, nominal.structure);
  nominal.first_gain = system.gain.value_or(nominal.lqr.K);
  nominal.least_state_weight = std::max(0.0, SymmetricEigenvalues(family.Q)(0));
  nominal.W_root = SemidefiniteRoot(W);
  nominal.singular_noise = !IsPositiveDefinite(W);

  Numbers& numbers = nominal.numbers;
  const Matrix W_floor = NoiseFloor(nominal.lqr, W);
  nominal.model = {
      .Q = numbers.Keep(family.Q),
      .R = numbers.Keep(family.R),
      .B0 = numbers.Keep(family.nominal.B),
      .K0 = numbers.Keep(nominal.lqr.K),
      .F0 = numbers.Keep(nominal.lqr.F),
      .W = numbers.Keep(W),
      .W_inverse = numbers.Keep(InvertPositiveDefinite(nominal.singular_noise ? W + W_floor : W)),
      .W_floor = numbers.Keep(W_floor),
      .frame = DoublingFrameOf(family, nominal.lqr, numbers),
      .inverse_weights = InverseWeightsOf(family, nominal.lqr, numbers),
      .basis = nominal.basis};
  return nominal;
}

}  // namespace regretta
