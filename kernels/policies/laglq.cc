// LagLQ, of Abeille and Lazaric (arXiv 2007.06482): optimism as a fictitious input that moves the
// state directly, and whose mean square is held within the uncertainty by a Lagrange multiplier.
#include "kernels/policies/optimistic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

constexpr Key kBeta{"beta", "the radius of the confidence ellipsoid", "0.001", kPositive};
constexpr Key kPenalty{"penalty", "the weight of the fictitious input", "10000", kPositive};
constexpr std::array kLaglqKeys{kBeta, kPenalty, kRidge};

class Laglq final : public OptimisticLearner {
 public:
  static constexpr LearnerKind kKind{
      .name = "laglq",
      .summary = "LagLQ, which relaxes optimism to a constraint on a fictitious input.",
      .options = kLaglqKeys,
      .needs = LearnerKind::Needs::kAllEntriesUnknown,
      .growth = LearnerKind::kOnTrigger,
  };

  explicit Laglq(const PolicyContext& context) : OptimisticLearner(context) {}

  Action Start(Action usual) override {
    return settings_.may_choose_first_gain ? Decide(usual) : usual;
  }

 private:
  // The regulator at one multiplier μ.
  struct Trial {
    Matrix K;    // the rows of the real inputs
    Mask valid;  // it exists and is stable
    // √(allowed / used) − 1 for the mean square of the fictitious input. It rises with μ, nearly in
    // a straight line, and the constraint holds where it is at least 0.
    Lanes slack;
  };

  // The allowance is β²V⁻¹, which bounds the fictitious input by the uncertainty along z.
  [[nodiscard]] Trial Try(const Matrix& Theta, const Matrix& allowance, const Lanes& mu) const {
    const int n = model_.states();
    const int m = model_.inputs();
    const Matrix H =
        BlockDiagonal(cost() - mu * allowance, Matrix::Zero(n, n).PlusDiagonal(mu * penalty_));
    const Gain gain = Lqr(model_, Theta, H).gain;
    const Matrix joint = BelowIdentity(-1 * gain.K);
    const auto [Sigma, stable] = StationaryCovariance(model_, Theta * joint, Matrix::Identity(n));
    const Lanes allowed = Dot(Congruence(joint.Rows(0, n + m).T(), allowance), Sigma);
    const Lanes used = penalty_ * Dot(Outer(gain.K.Rows(m, n).T()), Sigma);
    return {Matrix(gain.K.Rows(0, m)), gain.exists & stable, Sqrt(allowed / used) - 1};
  }

  // The gain at the least μ in [0, 1e6] that is valid and meets the constraint: by the secant
  // method, and by bisection where that leaves the bracket. A μ that is not valid is too large.
  Gain OptimisticGain(const Ellipsoid& ellipsoid) override {
    constexpr int kMostTrials = 48;
    constexpr double kTolerance = 1e-4;
    const Matrix Theta = Beside(ellipsoid.Theta_hat, Matrix::Identity(model_.states()));
    const Matrix allowance = beta_ * beta_ * ellipsoid.V_inverse;

    Gain found{Matrix::Zero(model_.inputs(), model_.states()), NoLane()};
    Mask searching = !NoLane();
    Lanes low = 0;
    Lanes high = 1e6;
    Lanes last_mu = 0;
    Lanes last_slack = -1;
    for (int trials = 0; trials < kMostTrials && Any(searching); ++trials) {
      const auto [K, valid, slack] = Try(Theta, allowance, mu_);
      const Mask meets = searching & valid & !(slack < -kTolerance);
      found = {Select(meets, K, found.K), found.exists | meets};
      const Mask too_small = valid & (slack < 0);
      low = Select(too_small, mu_, low);
      high = Select(too_small, high, mu_);
      searching = searching & !(valid & (Abs(slack) <= kTolerance)) &
                  (kTolerance * Max(high, kTolerance) < high - low);

      const Lanes secant = mu_ - slack * (mu_ - last_mu) / (slack - last_slack);
      const Lanes middle = Max(Sqrt(low * high), high / 16);
      last_mu = Select(valid, mu_, last_mu);
      last_slack = Select(valid, slack, last_slack);
      mu_ =
          Select(searching, Select(valid & (low < secant) & (secant < high), secant, middle), mu_);
    }
    return found;
  }

  double beta_ = options_.Number(kBeta);
  double penalty_ = options_.Number(kPenalty);
  Lanes mu_ = 1;  // each search starts where the last one ended
};

}  // namespace

LearnerType LaglqType() { return TypeOf<Laglq>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
