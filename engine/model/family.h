#pragma once

#include <Eigen/Core>
#include <vector>

namespace regretta {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

// x_{t+1} = A x_t + B u_t + w_{t+1}.
struct Plant {
  Matrix A;
  Matrix B;
};

// The plants A_θ = A_0 + Σ θ_i A_i and B_θ = B_0 + Σ θ_i B_i, with the stage cost x'Qx + u'Ru.
// θ is the offset from the nominal plant.
struct Family {
  Plant nominal;
  std::vector<Plant> parameters;  // (A_i, B_i)
  Matrix Q;
  Matrix R;

  [[nodiscard]] int states() const { return static_cast<int>(nominal.B.rows()); }
  [[nodiscard]] int inputs() const { return static_cast<int>(nominal.B.cols()); }
  [[nodiscard]] int dimension() const { return static_cast<int>(parameters.size()); }

  // (A[v], B[v]) = Σ v_i (A_i, B_i).
  [[nodiscard]] Plant Change(const Vector& v) const;
  // (A_θ, B_θ).
  [[nodiscard]] Plant At(const Vector& theta) const;
};

}  // namespace regretta
