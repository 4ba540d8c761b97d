// A true plant for each trajectory: drawn from the prior, or taken from a stack.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/plan/plan.h"

namespace regretta {

// The plants of the trajectories first, ..., first + count − 1, where `first` begins a pack. Past
// the end of a stack, its last plant is repeated. Each depends on the seed and its index alone.
struct OwnPlants {
  // Throws InputError for a plant of a stack that has no optimal gain, and for a prior in which
  // hardly any has one.
  OwnPlants(const Plan& plan, std::int64_t first, int count);

  std::int64_t first;
  RowMajorMatrix rows;             // as kernels::Truth::plants
  RowMajorMatrix horizon_offsets;  // by plant and horizon
  std::vector<double> start_values;
  std::vector<int> redraws;        // of plants that had no optimal gain
  std::vector<bool> unstabilized;  // by the study's first gain
};

// At most `count` of them, with their θ, their regulators and the horizons, but nothing else.
[[nodiscard]] std::vector<TruePlant> FirstOwnPlants(const Plan& plan, int count);

// The θ of each plant of the study's stack, as columns.
[[nodiscard]] Matrix StackedParameters(const Study& study);

// Solves every plant of a stack, or the first that are drawn, so that a run meets no surprise.
void RequireSolvablePlants(const Plan& plan);

}  // namespace regretta
