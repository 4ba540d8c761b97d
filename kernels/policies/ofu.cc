// Optimism in the face of uncertainty, of Abbasi-Yadkori and Szepesvári (2011), as Dean et al.
// (2018) run it: projected gradient descent on tr P(Θ) over the confidence ellipsoid.
#include "kernels/policies/optimistic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

constexpr std::array kOfuKeys{kEllipsoid, kRidge};

class Ofu final : public OptimisticLearner {
 public:
  static constexpr LearnerKind kKind{
      .name = "ofu",
      .summary = "The optimal gain of the cheapest plant within the confidence ellipsoid.",
      .options = kOfuKeys,
      .needs = LearnerKind::Needs::kAllEntriesUnknown,
      .growth = LearnerKind::kOnTrigger,
  };

  explicit Ofu(const PolicyContext& context)
      : OptimisticLearner(context), oracle_(context.oracle) {}

 private:
  Gain OptimisticGain(const Ellipsoid& ellipsoid) override {
    constexpr int kMostSteps = 100;
    constexpr double kStepSize = 0.01;
    const Matrix& center = ellipsoid.Theta_hat;
    const Matrix identity = Matrix::Identity(model_.states());
    const Spectrum axes = SpectrumOf(ellipsoid.V);
    const Lanes bound = Bound(ellipsoid);

    Matrix Theta = center;
    auto [gain, P] = Lqr(model_, Theta, cost());
    Mask moving = gain.exists;
    for (int step = 0; step < kMostSteps && Any(moving); ++step) {
      // The gradient of tr P is 2 P F Σ [I; −K]', for Σ under unit noise.
      const Matrix joint = BelowIdentity(-1 * gain.K);
      const Matrix F = Theta * joint;
      const Matrix gradient = P * F * StationaryCovariance(model_, F, identity).Sigma * joint.T();
      const Matrix trial = center + Project(Theta - center - 2 * kStepSize * gradient, axes, bound);
      const Regulator next = Lqr(model_, trial, cost());
      moving =
          moving & next.gain.exists & (1e-6 < Abs(Dot(next.P, identity) / Dot(P, identity) - 1));
      Theta = Select(moving, trial, Theta);
      gain.K = Select(moving, next.gain.K, gain.K);
      P = Select(moving, next.P, P);
    }
    return gain;
  }

  [[nodiscard]] Lanes Bound(const Ellipsoid& ellipsoid) const {
    if (bound_) return *bound_;
    const LinearPlant truth = PlantAt(Matrix(oracle_));
    const Matrix error = ellipsoid.Theta_hat - Beside(truth.A, truth.B);
    return Dot(error * ellipsoid.V, error);
  }

  // The nearest point to D with tr(D V D') ≤ bound is D (I + νV)⁻¹. Newton's method on the inverse
  // root of that trace rises to the right ν from 0.
  static Matrix Project(const Matrix& D, const Spectrum& V, const Lanes& bound) {
    constexpr int kNewtonSteps = 12;
    Matrix rotated = D * V.vectors;
    Matrix weights(D.cols, 1);
    for (int j = 0; j < D.cols; ++j)
      weights(j, 0) = SquaredNorm(rotated.Cols(j, 1)) * V.values(j, 0);
    Lanes nu = 0;
    for (int step = 0; step < kNewtonSteps; ++step) {
      Lanes size = 0;
      Lanes slope = 0;
      for (int j = 0; j < D.cols; ++j) {
        const Lanes shrink = 1 / MulAdd(nu, V.values(j, 0), 1);
        const Lanes term = weights(j, 0) * shrink * shrink;
        size = size + term;
        slope = MulAdd(term * shrink, V.values(j, 0), slope);
      }
      const Mask outside = bound * (1 + 1e-14) < size;
      if (!Any(outside)) break;
      nu = Select(outside, nu + (Sqrt(size / bound) - 1) * size / slope, nu);
    }
    for (int j = 0; j < D.cols; ++j) {
      rotated.Place(0, j, 1 / MulAdd(nu, V.values(j, 0), 1) * rotated.Cols(j, 1));
    }
    return rotated * V.vectors.T();
  }

  std::optional<double> bound_ = options_.Find(kEllipsoid);  // empty: the true plant's own value
  View<Lanes> oracle_;
};

}  // namespace

LearnerType OfuType() { return TypeOf<Ofu>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
