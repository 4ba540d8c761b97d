#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <optional>
#include <vector>

namespace regretta {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

// x_{t+1} = A x_t + B u_t + w_{t+1}.
struct Plant {
  Matrix A;
  Matrix B;

  // [A B], and the plant of that many states that it stands for.
  [[nodiscard]] Matrix Joined() const;
  [[nodiscard]] static Plant Split(const Matrix& joined, Eigen::Index states);
  // A − BK, the loop under u = −Kx.
  [[nodiscard]] Matrix ClosedLoop(const Matrix& K) const;
};

// The size of each entry. On A's diagonal it is the distance to 0 or to 1, whichever is less, as a
// short sampling period puts that entry near 1 whatever the physics.
[[nodiscard]] Plant EntrySizes(const Plant& plant);

// What θ is: the weights of the listed parameters, or the entries of A, of B or of both. Entries
// run row by row, and those of A come first.
enum class Unknown : std::uint8_t { kListed, kA, kB, kAB };

// The plants A_θ = A_0 + Σ θ_i A_i and B_θ = B_0 + Σ θ_i B_i, with the stage cost x'Qx + u'Ru.
// θ is the offset from the nominal plant.
struct Family {
  Plant nominal;
  std::vector<Plant> parameters;  // (A_i, B_i); empty unless `unknown` is kListed
  Matrix Q;
  Matrix R;
  Unknown unknown = Unknown::kListed;

  [[nodiscard]] int states() const { return static_cast<int>(nominal.B.rows()); }
  [[nodiscard]] int inputs() const { return static_cast<int>(nominal.B.cols()); }
  [[nodiscard]] int dimension() const;

  // (A_i, B_i).
  [[nodiscard]] Plant Parameter(int i) const;
  // (A[v], B[v]) = Σ v_i (A_i, B_i).
  [[nodiscard]] Plant Change(const Vector& v) const;
  // The inverse of Change, unless the parameters are listed: the unknown entries, in θ's order.
  [[nodiscard]] Vector UnknownEntries(const Plant& change) const;
  // (A_θ, B_θ).
  [[nodiscard]] Plant At(const Vector& theta) const;
  // The same parameters and cost about another nominal plant.
  [[nodiscard]] Family CentredOn(Plant plant) const;
};

// Parameters that are all the entries of some columns of [A B]. Every row of the plant then poses
// the same small problem, and each d×d matrix of the theory is a Kronecker product.
struct KroneckerForm {
  Matrix selection;            // a row for each unknown column, with a 1 in that column of [A B]
  Eigen::MatrixXi parameters;  // (a, j): the parameter in row a of unknown column j

  // θ laid out as `parameters` is, and back.
  [[nodiscard]] Matrix EntriesOf(const Vector& theta) const;
  [[nodiscard]] Vector ThetaOf(const Matrix& entries) const;
};

// Listed parameters have the form too if each is a single 1, and they fill whole columns once.
[[nodiscard]] std::optional<KroneckerForm> KroneckerFormOf(const Family& family);

}  // namespace regretta
