#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/plan/frame.h"
#include "engine/study/study.h"

namespace regretta {

// Throws an InputError that points at that key of the study.
[[noreturn]] void Refuse(const Study& study, const std::string& key, const std::string& message);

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

// The true plant of a pass, with the horizons at which it is read. If it changes in time, the first
// fields are those of the plant that it starts as. If each trajectory has its own, they are those
// of the plant that stands for them all.
struct TruePlant {
  Vector theta;
  Vector coordinates;  // of θ, in the nominal basis
  Plant plant;
  Lqr lqr;
  Frame frame;
  Plant framed;            // in the frame's coordinates
  RowMajorMatrix rows;     // as kernels::Truth::plants, in order of time
  double start_value = 0;  // x0' P x0
  std::vector<std::int64_t> horizons;
  std::vector<double> horizon_offsets;  // T·J − V*_T
  double reach = 0;                     // the largest ‖θ‖ that a change leads to

  // The plant of step t.
  [[nodiscard]] PlantRow At(std::int64_t t) const;
  // The mean of J over the first T steps.
  [[nodiscard]] double AverageCost(std::int64_t T) const;
  [[nodiscard]] bool IsStabilizedBy(const Matrix& gain) const;
};

// Throws an InputError about `key` if the plant has no optimal gain. `name` begins its message.
Lqr RegulatorOf(const Study& study, const Plant& plant, const std::string& key,
                const std::string& name);

// Throws InputError if the plant has no optimal gain, as its regret is then not defined, or if its
// losses cannot be computed accurately.
[[nodiscard]] TruePlant SolveTruth(const Study& study, const Nominal& nominal, const Vector& theta,
                                   std::span<const std::int64_t> horizons);

// The relative error in the loss of holding `gain` for 32 or 1,024 steps from the state x, when
// that is summed as the kernel sums it: by repeated squaring in the simulated plant's coordinates.
// The right value comes from stepping the user's own matrices in double-double arithmetic.
[[nodiscard]] double HeldLossError(const TruePlant& truth, const Matrix& gain, const Vector& x);

// The norm of the part of θ that feedback hides although it changes the plant.
[[nodiscard]] double HiddenNorm(const Structure& structure, const Vector& theta);

}  // namespace regretta
