// FCE with an efficient estimator: it keeps all of its data, and weighs them by the inverse
// covariance of the residuals. It needs neither the horizon nor the noise law.
#include "kernels/policies/shared_keys.h"

#include "kernels/policies/posterior-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

constexpr std::array kPooledFceKeys{kFixedRadius, kCRho, kRidge};

class PooledFce final : public Learner {
 public:
  static constexpr LearnerKind kKind{
      .name = "pooled_fce",
      .summary = "Weighted least squares for the visible part of θ, on all data so far.",
      .options = kPooledFceKeys,
      .needs = LearnerKind::Needs::kModel,
      .estimates = LearnerKind::Estimates::kVisiblePart,
      .theory = LearnerKind::Theory::kEfficient,
      .growth = 1.25,
      .weighs_by_noise = true,
  };

  explicit PooledFce(const PolicyContext& context) : Learner(context) {}

  // The prior's visible part is not spanned by the leading directions of the basis.
  Action Start(Action usual) override {
    if (posterior_) usual.estimate = Matrix::Zero(model_.basis.dimension, 1);
    return usual;
  }

  Action Update(const EpochData& data) override {
    pooled_.Add(data);
    const Lanes rho = Radius(c_rho_, pooled_.steps());
    if (posterior_) posterior_->Condition(pooled_);
    const Matrix mu = posterior_ ? posterior_->Theta() : WeightedEstimate(data, rho);
    return CertaintyEquivalent(ProjectToBall(mu, rho), data.action());
  }

 private:
  Matrix WeightedEstimate(const EpochData& data, const Lanes& rho) {
    next_gram_ = data.Discounted(std::move(next_gram_)) + data.NextGram();
    const Matrix W_hat = 1 / pooled_.steps() * pooled_.ResidualGram(next_gram_) + model_.W_floor;
    const Weight weight(model_.basis, SolveSemidefinite(W_hat, Matrix::Identity(W_hat.rows)));
    const int visible = model_.basis.visible;
    const Lanes ridge = ridge_ ? Lanes(*ridge_) : visible / (rho * rho);
    return Solve(model_.basis, {pooled_.V(), pooled_.Y(), visible, &weight, ridge});
  }

  std::unique_ptr<Posterior> posterior_ = Posterior::Of(model_, settings_);
  double c_rho_ = options_.Number(kCRho);
  // Without one, the ridge is that of a prior spread over the ball, as the ball shrinks.
  std::optional<double> ridge_ = options_.Find(kRidge);
  Regression pooled_{model_};
  Matrix next_gram_ = Matrix::Zero(model_.states(), model_.states());
};

}  // namespace

LearnerType PooledFceType() { return TypeOf<PooledFce>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
