// What the learners know. These are views, in the user's coordinates: the caller owns the numbers.
#pragma once

#include "kernels/algebra/view.h"

namespace regretta::kernels {

// An orthonormal basis of the parameters. Direction i is the matrix E_i = [A_i − B_i K0, B_i],
// which acts on (x, u + K0 x). So the part of a parameter that nominal feedback hides has cancelled
// before any sum is formed.
struct Basis {
  int dimension = 0;
  int visible = 0;    // the first directions, which span M
  int redundant = 0;  // the next ones, which change no plant
  // Row i is E_i, row by row. It is empty if `row_space` is not.
  Constant directions;
  // If whole columns of [A B] are unknown, then E_i = e_a R_j for i = j·nx + a, with these rows
  // R_j.
  Constant row_space;
};

// A Gaussian prior on the plant's change, which is linear in independent coefficients φ_i of mean
// 0. Its rows are whitened: the change is `mixing` times what the φ_i give, where W = mixing ·
// mixing'.
struct Prior {
  // φ_i has the variance Σ_c h_c · variances(c, i). Each h_c starts at `scale`.
  Constant variances;
  double scale = 1;
  bool fitted = false;  // whether the h_c then follow the data
  Constant mixing, unmixing;
  // Row a is φ_a' R_a, for the a-th run of coefficients. This is the one R, or all the R_a in turn.
  Constant row_space;
  // Or else row i of this is the change for a unit of φ_i, row by row. Both act on (x, u + K0 x).
  Constant directions;
  // Gives θ in the Basis. With `directions` it acts on φ. Otherwise it acts on each row of the
  // change if the Basis has a row space, and on all of the change, row by row, if not.
  Constant to_basis;
};

// The states x̃ = to · x, with x = from · x̃.
struct Coordinates {
  Constant to;
  Constant from;
};

// The nominal problem in the coordinates in which the policies' doublings are done. Doubling
// cancels digits unless the closed loop is nearly a contraction, as it is where P0 = I.
struct DoublingFrame {
  Coordinates coordinates;  // empty if the user's own are good enough
  Constant Q, P0;
};

// Cyclic reduction solves the Riccati equation of a plant whose condition number, as
// cyclic_reduction-inl.h defines it, is at most this. Its gain is then good to 1e-12.
inline constexpr double kLargestCyclicCondition = 500;

// Both are empty if the nominal plant does not suit cyclic reduction.
struct InverseWeights {
  Constant Q, R;
};

struct Model {
  Constant Q, R;
  Constant B0, K0, F0;  // all zero if the learners have no model
  Constant W;
  Constant W_inverse;  // of W + W_floor, if W is singular
  Constant W_floor;    // a covariance that the round-off in an epoch's sums does not reach
  DoublingFrame frame;
  InverseWeights inverse_weights;
  Basis basis;

  [[nodiscard]] int states() const { return B0.rows; }
  [[nodiscard]] int inputs() const { return B0.cols; }
};

}  // namespace regretta::kernels
