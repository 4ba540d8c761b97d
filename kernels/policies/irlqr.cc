// IR-LQR, of Bartos et al. (arXiv 2603.28938): optimism as a reward for visiting what is uncertain,
// which is taken off the stage cost.
#include "kernels/policies/optimistic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

constexpr Key kG1{"g1", "g1 in the reward (g1 + g2 √λ_max(V)) z'V⁻¹z", "0.01", kNonNegative};
constexpr Key kG2{"g2", "g2 in that reward", "0.01", kNonNegative};
constexpr std::array kIrlqrKeys{kG1, kG2, kRidge};

class Irlqr final : public OptimisticLearner {
 public:
  static constexpr LearnerKind kKind{
      .name = "irlqr",
      .summary = "IR-LQR, which takes an intrinsic reward for uncertainty off the stage cost.",
      .options = kIrlqrKeys,
      .needs = LearnerKind::Needs::kAllEntriesUnknown,
      .growth = LearnerKind::kOnTrigger,
  };

  explicit Irlqr(const PolicyContext& context) : OptimisticLearner(context) {}

 private:
  Gain OptimisticGain(const Ellipsoid& ellipsoid) override {
    const Lanes g = g1_ + g2_ * Sqrt(LargestEigenvalue(ellipsoid.V));
    const Matrix O = g * ellipsoid.V_inverse;
    Gain gain = Lqr(model_, ellipsoid.Theta_hat, cost() - O).gain;
    // λ_max(O) < 0.95 λ_min(H), so that the cost stays definite.
    gain.exists = gain.exists & Cholesky((-1 * O).PlusDiagonal(0.95 * least_cost_)).definite();
    return gain;
  }

  static Lanes SmallestEigenvalue(const Matrix& H) {
    const Cholesky factor(H);
    return Select(factor.definite(), 1 / LargestEigenvalue(factor.Solve(Matrix::Identity(H.rows))),
                  0);
  }

  double g1_ = options_.Number(kG1);
  double g2_ = options_.Number(kG2);
  Lanes least_cost_ = SmallestEigenvalue(cost());
};

}  // namespace

LearnerType IrlqrType() { return TypeOf<Irlqr>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
