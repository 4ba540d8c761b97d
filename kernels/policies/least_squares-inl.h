// Structured least squares: the θ that best explains y = Σ θ_i E_i z, under a weight Ω.
//
// With V = Σ z z' and Y = Σ y z', it solves (Γ + ridge·I) θ = b, where Γ_ik = tr(Ω E_i V E_k') and
// b_i = tr(Ω Y E_i'). Without a ridge, it takes the solution of least norm.
#pragma once

#include "kernels/algebra/spectrum-inl.h"
#include "kernels/policies/learner-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Sums over transitions, with z = (x, u + K0 x) and y = x_next − A0 x − B0 u.
class Regression {
 public:
  explicit Regression(const Model& model);

  void Add(const EpochData& data);

  [[nodiscard]] const Matrix& V() const { return V_; }
  [[nodiscard]] const Matrix& Y() const { return Y_; }
  [[nodiscard]] const Lanes& steps() const { return steps_; }

  // Σ y y', given Σ x_next x_next'.
  [[nodiscard]] Matrix ResidualGram(const Matrix& next_gram) const {
    const Matrix mixed = Y_ * nominal_.T();
    return next_gram - Congruence(nominal_, V_) - (mixed + mixed.T());
  }

 private:
  Matrix nominal_;  // [F0 B0], which predicts x_next from z
  Matrix V_;
  Matrix Y_;
  Lanes steps_ = 0;
};

// The weight Ω. A Kronecker basis works along its eigenvectors, which are found once.
struct Weight {
  Weight(const Basis& basis, Matrix weight) : Omega(std::move(weight)) {
    if (basis.row_space.rows > 0) spectrum = SpectrumOf(Omega);
  }

  Matrix Omega;
  Spectrum spectrum;
};

struct LeastSquares {
  const Matrix& V;
  const Matrix& Y;
  int dimension;                   // the leading directions of the basis to estimate
  const Weight* weight = nullptr;  // null: the identity
  Lanes ridge = 0;
  // If given, the answer gains (Γ + ridge·I)^(−1/2) times this. It needs a weight.
  const Matrix* draw = nullptr;
};

// Γ, for the rows E of a basis that is not a Kronecker one. A null weight is the identity.
Matrix NormalMatrix(Constant E, const Matrix& V, const Matrix* Omega);

Matrix Solve(const Basis& basis, const LeastSquares& problem);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
