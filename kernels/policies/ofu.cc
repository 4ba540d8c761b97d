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
    const Matrix to_entries(axes.vectors.T());
    const Lanes bound = Bound(ellipsoid);

    Matrix Theta = center;
    auto [gain, P] = OptimalRegulator(model_, Theta);
    Matrix D = Matrix::Zero(center.rows, center.cols);  // Θ − Θ̂, along the ellipsoid's axes
    Lanes nu = 0;
    Mask moving = gain.exists;
    for (int step = 0; step < kMostSteps && Any(moving); ++step) {
      // The gradient of tr P is 2 P F Σ [I; −K]', for Σ under unit noise.
      const Matrix joint = BelowIdentity(-1 * gain.K);
      const Matrix F = Theta * joint;
      const Matrix PFS = P * F * StationaryCovariance(model_, F, identity).Sigma;
      Matrix trial = MulAdd(-2 * kStepSize * PFS, joint.T() * axes.vectors, D);
      Project(trial, axes.values, bound, nu);
      Matrix trial_plant = MulAdd(trial, to_entries, center);
      Regulator next = OptimalRegulator(model_, trial_plant);
      moving = moving & next.gain.exists & (1e-6 < Abs(Trace(next.P) / Trace(P) - 1));
      const auto adopt = [&](Matrix& kept, Matrix& moved) HWY_ATTR {
        kept = All(moving) ? std::move(moved) : Select(moving, moved, kept);
      };
      adopt(D, trial);
      adopt(Theta, trial_plant);
      adopt(gain.K, next.gain.K);
      adopt(P, next.P);
    }
    return gain;
  }

  static Lanes Trace(const Matrix& P) {
    Lanes trace = 0;
    for (int i = 0; i < P.rows; ++i) trace = trace + P(i, i);
    return trace;
  }

  [[nodiscard]] Lanes Bound(const Ellipsoid& ellipsoid) const {
    if (bound_) return *bound_;
    const LinearPlant truth = PlantAt(Matrix(oracle_));
    const Matrix error = ellipsoid.Theta_hat - Beside(truth.A, truth.B);
    return Dot(error * ellipsoid.V, error);
  }

  // The nearest point to D with tr(D V D') ≤ bound is D (I + νV)⁻¹, here for a diagonal V. Newton's
  // method on the inverse root of that trace starts from the last ν, and after its first step rises
  // to the right one.
  static void Project(Matrix& D, const Matrix& V, const Lanes& bound, Lanes& nu) {
    constexpr int kNewtonSteps = 12;
    const Matrix weights = SquaredColumnNorms(D);
    Matrix shrink(D.cols, 1);
    for (int step = 0;; ++step) {
      Lanes size = 0;
      Lanes slope = 0;
      for (int j = 0; j < D.cols; ++j) {
        const Lanes factor = shrink(j, 0) = 1 / MulAdd(nu, V(j, 0), 1);
        const Lanes term = weights(0, j) * V(j, 0) * factor * factor;
        size = size + term;
        slope = MulAdd(term * factor, V(j, 0), slope);
      }
      const Mask off = (bound * (1 + 1e-13) < size) | ((0 < nu) & (size < bound * (1 - 1e-13)));
      if (!Any(off) || step == kNewtonSteps) break;
      nu = Select(off, Max(0, nu + (Sqrt(size / bound) - 1) * size / slope), nu);
    }
    for (int i = 0; i < D.rows; ++i) {
      for (int j = 0; j < D.cols; ++j) D(i, j) = D(i, j) * shrink(j, 0);
    }
  }

  std::optional<double> bound_ = options_.Find(kEllipsoid);  // empty: the true plant's own value
  View<Lanes> oracle_;
};

}  // namespace

LearnerType OfuType() { return TypeOf<Ofu>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
