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
  const Vector variances = (Sigma.diagonal().array() > 0).select(Sigma.diagonal(), Sigma.trace());
  return 1e-10 * Sigma + 1e-12 * Matrix(variances.asDiagonal());
}

Lqr RegulatorOfNoPlant(const Family& family) {
  return {family.Q, family.R, Matrix::Zero(family.inputs(), family.states()),
          Matrix::Zero(family.states(), family.states())};
}

// Whether the estimates, which lie about the nominal plant, will mostly pass the tests of
// kernels/algebra/cyclic_reduction-inl.h. The inverse of a singular Q is NaN, which fails here.
bool SuitsCyclicReduction(const Family& family, const Lqr& lqr, const Matrix& Q_inverse,
                          const Matrix& R_inverse) {
  const auto& [A, B] = family.nominal;
  const Vector scales = Q_inverse.diagonal() +
                        Product(B, R_inverse).cwiseProduct(B).rowwise().sum() +
                        Product(A, Q_inverse).cwiseProduct(A).rowwise().sum();
  const double condition = scales.cwiseProduct(lqr.P.diagonal()).mean();
  return condition <= kernels::kLargestCyclicCondition / 2 &&
         IsWellConditioned(family.R, R_inverse) &&
         SpectralRadius(lqr.F) <= 0.93;  // which takes all but one of the rounds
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

  nominal.B0 = family.nominal.B;
  nominal.K0 = nominal.lqr.K;
  nominal.F0 = nominal.lqr.F;
  nominal.singular_noise = !IsPositiveDefinite(W);
  nominal.W_root = SemidefiniteRoot(W);
  const Matrix W_floor = NoiseFloor(nominal.lqr, W);
  nominal.W_floor = W_floor;
  nominal.W_inverse = InvertPositiveDefinite(nominal.singular_noise ? W + W_floor : W);

  nominal.frame_Q = family.Q;
  nominal.frame_P0 = nominal.lqr.P;
  const Coordinates frame = ContractingCoordinates(family.nominal, family.Q, family.R, nominal.lqr);
  if (!IsWellConditioned(frame.to, frame.from)) {
    nominal.frame = frame;
    nominal.frame_Q = frame.Cost(family.Q);
    nominal.frame_P0 = frame.Cost(nominal.lqr.P);
  }

  const Matrix Q_inverse = InvertPositiveDefinite(family.Q);
  const Matrix R_inverse = InvertPositiveDefinite(family.R);
  if (SuitsCyclicReduction(family, nominal.lqr, Q_inverse, R_inverse)) {
    nominal.Q_inverse = Q_inverse;
    nominal.R_inverse = R_inverse;
  }
  nominal.least_state_weight = std::max(0.0, SymmetricEigenvalues(family.Q)(0));
  return nominal;
}

}  // namespace regretta
