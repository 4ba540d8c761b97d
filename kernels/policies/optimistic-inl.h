// What the optimistic policies share: the estimate of Θ = [A B], and its confidence ellipsoid
// tr((Θ − Θ̂) V (Θ − Θ̂)') ≤ bound, with V = V₀ + Σ z z' for z = (x, u).
#pragma once

#include "kernels/policies/shared_keys.h"

#include "kernels/policies/posterior-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

struct Ellipsoid {
  Matrix Theta_hat;
  Matrix V;
  Matrix V_inverse;
};

class OptimisticLearner : public Learner {
 public:
  explicit OptimisticLearner(const PolicyContext& context) : Learner(context) {}

  Action Update(const EpochData& data) final {
    pooled_.Add(data);
    return Decide(data.action());
  }

 protected:
  // The gain to play, given where the plant probably lies.
  virtual Gain OptimisticGain(const Ellipsoid& ellipsoid) = 0;

  Action Decide(const Action& last) {
    const Matrix V = Congruence(to_plain_, pooled_.V()) + V0_;
    const Matrix V_inverse = Cholesky(V).Solve(Matrix::Identity(V.rows));
    Projection theta = ProjectToBall(estimator_.Theta(pooled_), settings_.rho_max);
    const LinearPlant plant = PlantAt(theta.point);
    Gain gain = OptimisticGain({Beside(plant.A, plant.B), V, V_inverse});
    return PlayOrKeepLast(std::move(gain), std::move(theta), last);
  }

  // H = diag(Q, R).
  [[nodiscard]] const Matrix& cost() const { return cost_; }

 private:
  Estimator estimator_{model_, settings_};
  Regression pooled_{model_};
  Matrix cost_ = BlockDiagonal(model_.Q, model_.R);
  Matrix V0_ = Diagonal(settings_.prior_gram, cost_.rows);
  Matrix to_plain_ = Shear(-1 * model_.K0);  // takes (x, u + K0 x) to (x, u)
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
