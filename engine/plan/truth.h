#pragma once

#include <cstdint>
#include <vector>

#include "engine/plan/nominal.h"
#include "engine/study/study.h"

namespace regretta {

// The plant of one (radius, direction, horizon).
struct TruePlant {
  Vector theta;
  Vector coordinates;  // of θ, in the nominal basis
  Plant plant;
  Lqr lqr;
  Plant whitened;
  Matrix whitened_P;
  Matrix S_root;
  double average_cost = 0;    // J
  double start_value = 0;     // x0' P x0
  double horizon_offset = 0;  // T·J − V*_T
};

// The study's directions as unit vectors. Throws InputError if it names a subspace that is empty.
[[nodiscard]] std::vector<Vector> ResolveDirections(const Study& study, const Structure& structure);

// radius · T^(−decay).
[[nodiscard]] double TruthNorm(const Truth& truth, double radius, std::int64_t horizon);

// The norm of the part of θ that feedback hides although it changes the plant.
[[nodiscard]] double HiddenNorm(const Structure& structure, const Vector& theta);

// The true plants, by radius, then direction, then horizon. Throws InputError if one of them has no
// optimal gain, as its regret is then not defined.
[[nodiscard]] std::vector<TruePlant> ResolveTruths(const Study& study, const Nominal& nominal,
                                                   const std::vector<Vector>& directions);

}  // namespace regretta
