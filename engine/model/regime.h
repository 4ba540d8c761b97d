// Theorem 1 as a numerical test: which parameter changes does optimal feedback hide, and do they
// matter for control?
//
// With Zv = A[v] − B[v]K, the invisible directions are ker Z and the visible space M is its
// orthogonal complement (8). The local minimax regret is of order √T if an invisible direction
// moves the gain (25), else of order log T if any direction does, and else bounded.
//
// Z is often pure round-off, so it has no scale of its own. Ranks are decided in the coordinates
// where P = I and S = I, or those that stand in for them (coordinates.h), on plant changes [A[v]
// B[v]] of unit Frobenius norm. No answer then depends on the units of the states, the inputs or
// the parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/model/family.h"
#include "engine/model/lqr.h"
#include "engine/model/subspace.h"

namespace regretta {

inline constexpr double kRankTolerance = 1e-8;
inline constexpr double kLooseRankTolerance = 1e-3;

enum class Regime : std::uint8_t { kBounded, kLogarithmic, kSqrt };

// "bounded", "logarithmic", "sqrt", or "none" if the theorem names no regime.
[[nodiscard]] std::string_view NameOf(std::optional<Regime> regime);

// The singular values on either side of a tolerance. A side without any is empty.
struct Gap {
  std::optional<double> largest_dropped;
  std::optional<double> smallest_kept;
};

// The numbers that were compared with the tolerance. All are free of units; k = √(1 + ‖K‖²).
struct Margins {
  Gap redundancy;              // of the parameters' plant changes, each scaled to unit norm
  Gap visibility;              // of Z/k
  std::optional<double> harm;  // the norm of B[v]'F on the invisible directions, if there are any
  // A lower bound on the norm of DK/k, exact up to 16 parameters. Empty if the harm decided.
  std::optional<double> gain_sensitivity;
};

// The answer at kLooseRankTolerance, where it differs from the one at kRankTolerance.
struct Borderline {
  std::optional<Regime> regime;
  int invisible_dimension = 0;
  int redundant_dimension = 0;
  std::vector<double> singular_values;  // those between the two tolerances, smallest first
};

// The three subspaces are orthogonal in the user's parameters, and together they hold every θ. An
// invisible direction is called hidden if it changes the plant, and redundant if it does not.
struct Structure {
  std::optional<Regime> regime;  // empty unless observable: the theorem assumes that
  bool observable = true;
  bool controller_identifiable = true;  // Definition 1
  std::optional<Borderline> borderline;
  Subspace visible_space;    // M
  Subspace hidden_space;     // the part of ker Z that changes the plant
  Subspace redundant_space;  // the rest of ker Z, where A[v] = 0 and B[v] = 0
  // Without controller identifiability, the invisible unit vector with the largest DK[v].
  std::optional<Vector> harmful_direction;
  double tolerance = kRankTolerance;
  Margins margins;

  // Of ker Z.
  [[nodiscard]] int invisible_dimension() const {
    return hidden_space.dimension() + redundant_space.dimension();
  }
};

// `lqr` solves the family's nominal plant. A `rank_tolerance` replaces both tolerances, so that the
// answer is never borderline.
[[nodiscard]] Structure AnalyzeStructure(const Family& family, const Lqr& lqr,
                                         std::optional<double> rank_tolerance);

// nu·(nx − rank A), which bounds the invisible directions that are not redundant under controller
// identifiability (9).
[[nodiscard]] int DimensionBound(const Family& family, const Lqr& lqr, double tolerance);

}  // namespace regretta
