// Structured least squares: the θ that best explains y = Σ θ_i E_i z, under a weight Ω.
//
// With V = Σ z z' and Y = Σ y z', it solves (Γ + ridge·I) θ = b, where Γ_ik = tr(Ω E_i V E_k') and
// b_i = tr(Ω Y E_i'). Without a ridge, it takes the solution of least norm.
#if defined(REGRETTA_POLICIES_LEAST_SQUARES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_POLICIES_LEAST_SQUARES_INL_H
#undef REGRETTA_POLICIES_LEAST_SQUARES_INL_H
#else
#define REGRETTA_POLICIES_LEAST_SQUARES_INL_H
#endif

#include <optional>

#include "kernels/policies/learner-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// Sums over transitions, with z = (x, u + K0 x) and y = x_next − A0 x − B0 u.
class Regression {
 public:
  explicit Regression(const Model& model)
      : nominal_(Beside(model.F0, model.B0)),
        V_(Matrix::Zero(nominal_.cols, nominal_.cols)),
        Y_(Matrix::Zero(nominal_.rows, nominal_.cols)) {}

  void Add(const EpochData& data) {
    const auto& [zz, xz] = data.AboutNominalGain();
    V_ = V_ + zz;
    Y_ = Y_ + (xz - nominal_ * zz);
    steps_ = steps_ + data.steps();
  }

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
inline Matrix NormalMatrix(Constant E, const Matrix& V, const Matrix* Omega) {
  Matrix Gamma(E.rows, E.rows);
  for (int i = 0; i < E.rows; ++i) {
    Matrix image = E.Rows(i, 1).Reshaped(E.cols / V.rows, V.rows) * V;
    if (Omega != nullptr) image = *Omega * image;
    const Matrix column = E.Rows(0, i + 1) * image.Vec();
    Gamma.Place(0, i, column);
    Gamma.Place(i, 0, column.T());
  }
  return Gamma;
}

namespace least_squares {

inline Matrix SolveNormal(Matrix Gamma, const View<Lanes>& b, const Lanes& ridge,
                          const View<Lanes>* draw) {
  const bool definite = Any(0 < ridge);
  Gamma = std::move(Gamma).PlusDiagonal(ridge);
  if (!definite && draw == nullptr) return SolveSemidefinite(Gamma, b);
  const Cholesky cholesky(Gamma);
  Matrix theta = definite ? cholesky.Solve(b) : SolveSemidefinite(Gamma, b);
  return draw == nullptr ? theta : theta + cholesky.ColourInverse(Matrix(*draw));
}

inline Matrix Dense(const Basis& basis, const LeastSquares& problem) {
  const Matrix* Omega = problem.weight != nullptr ? &problem.weight->Omega : nullptr;
  const Constant E = basis.directions.Rows(0, problem.dimension);
  const Matrix b = E * (Omega == nullptr ? problem.Y : *Omega * problem.Y).Vec();
  return SolveNormal(NormalMatrix(E, problem.V, Omega), b, problem.ridge, problem.draw);
}

// Γ = (R V R') ⊗ Ω. Along the eigenvectors of Ω, each row of the plant is a small problem of its
// own, and rows with the same eigenvalue share their matrix.
inline Matrix Kronecker(const Basis& basis, const LeastSquares& problem) {
  const int n = problem.Y.rows;
  const Constant R = basis.row_space.Rows(0, problem.dimension / n);
  const Matrix V = Congruence(R, problem.V);
  const Matrix b = R * problem.Y.T();
  if (problem.weight == nullptr) return Matrix(SolveNormal(V, b, problem.ridge, nullptr).Vec());

  const auto& [omega, axes] = problem.weight->spectrum;
  const Matrix rotated = b * axes;
  Matrix theta(R.rows, n);
  for (int a = 0, count = 1; a < n; a += count) {
    for (count = 1; a + count < n && All(omega(a + count, 0) == omega(a, 0));) ++count;
    const View<Lanes> draw =
        problem.draw ? problem.draw->Reshaped(n, R.rows).Rows(a, count).T() : View<Lanes>();
    theta.Place(0, a,
                SolveNormal(omega(a, 0) * V, omega(a, 0) * rotated.Cols(a, count), problem.ridge,
                            problem.draw ? &draw : nullptr));
  }
  return Matrix((theta * axes.T()).Vec());
}

}  // namespace least_squares

inline Matrix Solve(const Basis& basis, const LeastSquares& problem) {
  return basis.row_space.rows > 0 ? least_squares::Kronecker(basis, problem)
                                  : least_squares::Dense(basis, problem);
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
