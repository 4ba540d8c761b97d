// What a policy sees at the end of an epoch, and the step from an estimate to a gain that all
// share.
#if defined(REGRETTA_POLICIES_LEARNER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_POLICIES_LEARNER_INL_H
#undef REGRETTA_POLICIES_LEARNER_INL_H
#else
#define REGRETTA_POLICIES_LEARNER_INL_H
#endif

#include "kernels/noise/seed.h"

#include "kernels/algebra/riccati-inl.h"
#include "kernels/rollout/epoch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// An epoch that has ended. The sums are whitened, and the functions below give the user's
// coordinates.
struct Evidence {
  int epoch;  // kWarmupEpoch for a warm-up
  std::int64_t steps;
  const Decision& decision;
  const EpochSums& sums;
  double next_exploration_std;
};

// All that a policy may use besides its evidence.
struct Knowledge {
  const Model& model;
  const Controller& controller;
  StreamName stream;  // of the pack's first trajectory

  [[nodiscard]] const Tuning& tuning() const { return controller.tuning; }
};

// One object follows one pack of trajectories.
class Learner {
 public:
  virtual ~Learner() = default;
  // The first decision, given the one that the schedule would start with.
  virtual Decision Start(Decision usual) { return usual; }
  virtual Decision Update(const Evidence& evidence) = 0;
};

// The matrix that takes the whitened regressor to (x, u + Cx), for a gain C.
inline Matrix ToStateAndInput(const Model& model, const Evidence& evidence, Constant C) {
  const int n = model.L.rows;
  const int width = evidence.sums.gram.rows;
  Matrix T = Matrix::Zero(n + C.rows, width);
  T.Place(0, 0, model.L);
  T.Place(n, 0, InputOffset(model, evidence.decision, C, width - n));
  return T;
}

struct Projection {
  Matrix point;
  Mask moved;
};

// The nearest point of the Frobenius ball about zero.
inline Projection Project(const Matrix& x, double radius) {
  const Lanes norm = Sqrt(SquaredNorm(x));
  const Mask outside = radius < norm;
  return {Select(outside, radius / norm, 1) * x, outside};
}

// Σ θ_i E_i, over the leading directions of the basis.
inline Matrix PlantChange(const Model& model, const Matrix& theta) {
  const int n = model.B0.rows;
  const Basis& basis = model.basis;
  if (basis.row_space.rows > 0) {
    return theta.Reshaped(theta.rows / n, n).T() * basis.row_space.Rows(0, theta.rows / n);
  }
  return Matrix((theta.T() * basis.directions.Rows(0, theta.rows)).Reshaped(n, n + model.B0.cols));
}

// Projects the estimate onto the ball of that radius, and takes the optimal gain of the plant
// there. A lane in which that plant has no Riccati solution keeps its estimate and its gain.
inline Decision CertaintyEquivalent(const Model& model, const Evidence& evidence,
                                    const Matrix& estimate, double radius) {
  const int n = model.B0.rows;
  const auto [theta, projected] = Project(estimate, radius);
  const Matrix E = PlantChange(model, theta);
  const Matrix B = model.B0 + E.Cols(n, model.B0.cols);
  const Matrix A = model.F0 + E.Cols(0, n) + B * model.K0;
  auto [K, exists] = OptimalGain(A, B, model.Q, model.R, model.P0);

  const Decision& last = evidence.decision;
  if (All(exists)) return {std::move(K), evidence.next_exploration_std, theta, projected};
  return {Select(exists, K, last.K), evidence.next_exploration_std,
          Select(exists, theta, last.estimate), projected & exists, !exists};
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
