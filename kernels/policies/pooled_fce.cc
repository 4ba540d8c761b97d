// FCE with an efficient estimator: it keeps all of its data, and weighs them by the inverse
// covariance of the residuals. It needs neither the horizon nor the noise law.
#include <cmath>

#include "kernels/policies/shared_keys.h"

#include "kernels/policies/least_squares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

class PooledFce final : public Learner {
 public:
  static constexpr LearnerKind kKind{
      .name = "pooled_fce",
      .summary = "Weighted least squares for the visible part of θ, on all data so far.",
      .needs = LearnerKind::Needs::kModel,
      .estimates = LearnerKind::Estimates::kVisiblePart,
      .theory = LearnerKind::Theory::kEfficient,
      .growth = 1.25,
      .weighs_by_noise = true,
  };

  struct Options {
    double c_rho;
    double ridge;  // NaN: that of a prior spread over the ball, as the ball shrinks
  };

  static Options Choose(Keys& keys) {
    const double c_rho = ChooseCRho(keys);
    return {c_rho, keys.Number(kRidge, [c_rho](const StudyFacts& facts) {
              return std::isfinite(c_rho) ? kNotANumber : PriorRidge(facts, 1);
            })};
  }

  PooledFce(const PolicyContext& context, const Options& options)
      : Learner(context), options_(options) {}

  Action Update(const EpochData& data) override {
    pooled_.Add(data);
    next_gram_ = next_gram_ + data.NextGram();
    const Matrix W_hat = 1 / pooled_.steps() * pooled_.ResidualGram(next_gram_) + model_.W_floor;
    const Weight weight(model_.basis, SolveSemidefinite(W_hat, Matrix::Identity(W_hat.rows)));

    const int visible = model_.basis.visible;
    const Lanes rho = Radius(options_.c_rho, pooled_.steps());
    const Lanes ridge = std::isnan(options_.ridge) ? visible / (rho * rho) : Lanes(options_.ridge);
    const Matrix mu = Solve(model_.basis, {pooled_.V(), pooled_.Y(), visible, &weight, ridge});
    return CertaintyEquivalent(ProjectToBall(mu, rho), data.action());
  }

 private:
  Options options_;
  Regression pooled_{model_};
  Matrix next_gram_ = Matrix::Zero(model_.states(), model_.states());
};

}  // namespace

LearnerType PooledFceType() { return TypeOf<PooledFce>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
