// What a learner believes after its data: the Gaussian posterior that follows from a Prior
// (model.h). Δ stands for the error of its mean, as a matrix on z = (x, u + K0 x).
#pragma once

#include <memory>
#include <vector>

#include "kernels/policies/least_squares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Input noise of energy e leaves an uncertainty that costs Σ h·c/(1 + e·c), summed over some modes.
// These are minus its slope in e and half its second derivative, at e = 0.
struct WorthOfNoise {
  Lanes rate;  // Σ h·c²
  Lanes bend;  // Σ h·c³
};

class Posterior {
 public:
  // Null if the policy has no Prior. Until Condition is called, it holds no belief.
  static std::unique_ptr<Posterior> Of(const Model& model, const PolicySettings& settings);
  virtual ~Posterior() = default;

  // Takes in all the data so far. If the prior is fitted, it first learns from the last posterior.
  void Condition(const Regression& data);

  [[nodiscard]] int coefficients() const { return phi_.rows * width_; }

  // The mean of θ in the model's basis. A standard normal `xi` for each coefficient makes it a
  // draw.
  [[nodiscard]] Matrix Theta(const Matrix* xi = nullptr) const;

  // The mean of Δ'PΔ.
  [[nodiscard]] virtual Matrix Risk(const Matrix& P) const = 0;

  // For noise of covariance E E' for each unit of energy, where an error in B costs
  // tr(harm · ΔB E E' ΔB').
  [[nodiscard]] virtual WorthOfNoise Worth(const Matrix& harm, const Matrix& E) const = 0;

 protected:
  // Regressions with the same precision Λ = L L', each for `width_` of the coefficients φ.
  struct Group {
    int first = 0;
    int count = 0;
    Matrix root = {};  // L⁻¹, so that the covariance is root' · root
  };

  Posterior(const Model& model, const PolicySettings& settings, int regressions);

  // Calls Solve for each group, with the normal equations of V and the whitened Y.
  virtual void SolveAll(const Matrix& V, const Matrix& Y) = 0;
  // b has a row for each regression of the group.
  void Solve(Group& group, Matrix Gamma, const View<Lanes>& b);
  [[nodiscard]] virtual Matrix InBasis(const Matrix& phi) const = 0;

  const Model& model_;
  const Prior& prior_;
  int width_;
  std::vector<Group> groups_;

 private:
  void FitScales();

  double first_scale_;
  Matrix scales_;     // a row with the h_c
  Matrix variances_;  // these two have a row for each regression
  Matrix phi_;
};

// The estimate of all of θ: by least squares if the policy has a ridge, and else from its Prior.
class Estimator {
 public:
  Estimator(const Model& model, const PolicySettings& settings);

  [[nodiscard]] int coefficients() const {
    return posterior_ ? posterior_->coefficients() : basis_.dimension;
  }

  // A standard normal `xi` for each coefficient makes it a draw.
  [[nodiscard]] Matrix Theta(const Regression& data, const Matrix* xi = nullptr);

 private:
  const Basis& basis_;
  std::unique_ptr<Posterior> posterior_;
  std::optional<Weight> weight_;
  double ridge_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
