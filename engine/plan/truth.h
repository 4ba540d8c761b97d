#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/plan/nominal.h"
#include "engine/study/study.h"

namespace regretta {

// The true plants θ = radius · T^(−decay) · direction. One that is given as matrices has one
// radius and one direction, those of its least-squares fit in the family.
struct TruthGrid {
  std::vector<double> radii;
  std::vector<Vector> directions;  // unit vectors
  double decay = 0;
  double distance_from_family = 0;

  [[nodiscard]] double Norm(double radius, std::int64_t horizon) const;
  // Whether the truth stays within O(T^(−1/4)) of the nominal plant, as Theorem 1 assumes.
  [[nodiscard]] bool ShrinksFast() const { return decay >= 0.25; }
};

// Throws InputError if the study names a subspace that is empty.
[[nodiscard]] TruthGrid ResolveGrid(const Study& study, const Structure& structure);

// A true plant as the kernel simulates it: kernels::TruePlant describes the fields.
struct SimulatedPlant {
  Coordinates coordinates;
  RowMajorMatrix F, B, P, W;
  Vector x0;
  Matrix noise_factor;
  RowMajorMatrix stage_cost, RK, K;
};

// One true plant, with the horizons at which it is read.
struct TruePlant {
  Vector theta;
  Vector coordinates;  // of θ, in the nominal basis
  Plant plant;
  Lqr lqr;
  SimulatedPlant simulated;
  double average_cost = 0;     // J
  double start_value = 0;      // x0' P x0
  double safe_gain_error = 0;  // as in kernels::TruePlant
  std::vector<std::int64_t> horizons;
  std::vector<double> horizon_offsets;  // T·J − V*_T

  [[nodiscard]] bool IsStabilizedBy(const Matrix& gain) const;
};

// Throws InputError if the plant has no optimal gain, as its regret is then not defined, or if its
// losses cannot be computed accurately.
[[nodiscard]] TruePlant SolveTruth(const Study& study, const Nominal& nominal, const Vector& theta,
                                   std::span<const std::int64_t> horizons);

// The norm of the part of θ that feedback hides although it changes the plant.
[[nodiscard]] double HiddenNorm(const Structure& structure, const Vector& theta);

}  // namespace regretta
