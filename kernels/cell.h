// What the kernel is asked to simulate. These are views: the caller owns the numbers.
//
// The rollout works in whitened coordinates x̃ = L⁻¹x, with L = chol(W), where the noise is z
// itself. Everything that a policy sees is in the user's coordinates.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "kernels/algebra/view.h"
#include "kernels/noise/law.h"
#include "kernels/policies/external.h"
#include "kernels/policies/kind.h"

namespace regretta::kernels {

// An orthonormal basis of the parameters, whose first `visible` directions span M. Direction i is
// the matrix E_i = [A_i − B_i K0, B_i], which acts on (x, u + K0 x). So the part of a parameter
// that nominal feedback hides has cancelled before any sum is formed.
struct Basis {
  int dimension = 0;
  int visible = 0;
  // Row i is E_i, row by row. It is empty if `row_space` is not.
  Constant directions;
  // If whole columns of [A B] are unknown, then E_i = e_a R_j for i = j·nx + a, with these rows
  // R_j.
  Constant row_space;
};

// What every policy knows.
struct Model {
  Constant Q, R;
  Constant B0, P0, K0, F0;
  Constant L, L_inverse;
  Constant x0;  // whitened
  Basis basis;
};

struct NoiseSource {
  Distribution distribution;
  Constant samples;  // recorded noise, whitened
  std::uint64_t seed = 0;
};

// What no policy knows.
struct TruePlant {
  Constant A, B, P;  // whitened
  Constant K;
  Constant S_root;  // S = S_root' S_root
  Constant theta;   // in the model's basis
};

struct Epoch {
  std::int64_t start = 0;
  std::int64_t steps = 0;
  double exploration_std = 0;
};

// The numbers that tune a learner. Each reads those that it has keys for.
struct Tuning {
  static constexpr double kUnlimited = std::numeric_limits<double>::infinity();

  double c_rho = kUnlimited;
  double rho_max = kUnlimited;
  double matrix_radius = kUnlimited;
  std::optional<double> ridge;  // empty only if c_rho is finite: it then follows the radius
  bool pool = true;
  double scale = 1;

  // min(ρ̄, c_ρ N^(−1/4)): equation (14).
  [[nodiscard]] double Radius(std::int64_t steps) const {
    return std::min(rho_max, c_rho / std::sqrt(std::sqrt(static_cast<double>(steps))));
  }
};

struct Controller {
  const LearnerKind* kind = nullptr;         // a built-in learner,
  const ExternalPolicy* external = nullptr;  // or a user's, or neither: then the gain is held
  Tuning tuning;
  Constant first_gain;
  Epoch warmup;  // no steps: none
  Constant warmup_gain;
};

// FCE's next loss per step, to second order in the error e of its estimate: c + g'e + e'He.
struct ControlVariate {
  Constant left_inverse;  // of L_K, acting on a whitened closed loop, row by row
  Constant gradient;      // g
  Constant hessian;       // H
  Constant bias;          // maps K − K0, row by row, to the error that it causes through (19)
  Constant trace_weight;  // E δ'Hδ = tr(trace_weight · V̄⁻¹)
  // How much of the correction each epoch takes. It is less than 1 where projections act.
  std::span<const double> weights;
};

struct Cell {
  TruePlant truth;
  Controller controller;
  std::span<const Epoch> epochs;
  // The epochs to record: all of them, unless the pack is thinned.
  int depth = 0;
  // Record each epoch's expected loss given its start, in place of the realized one.
  bool conditional = false;
  std::optional<ControlVariate> control_variate;
  // The first epoch that may be leapt. From there on the cell draws its own noise.
  int first_leap = std::numeric_limits<int>::max();
  std::int64_t leap_after = 0;  // a last epoch that is cut shorter than this is stepped
};

}  // namespace regretta::kernels
