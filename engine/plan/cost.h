// Rough times on one AVX2 core, in nanoseconds for each trajectory. They size blocks and thin
// epochs, so they are formulas and never measurements: a result must not depend on the machine's
// speed.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "kernels/cell.h"

namespace regretta {

struct CostModel {
  double step = 0;
  double update = 0;
  int first_leap = std::numeric_limits<int>::max();

  CostModel(double states, double explored, double estimated) {
    const double width = states + explored;
    step = 0.4 * width + 0.125 * width * width;
    update =
        150 + 6 * states * states * states + 0.1 * estimated * width * (estimated + width * width);
  }

  // Of stepping through epoch j, or leaping it, and of the update after it.
  [[nodiscard]] double OfEpoch(std::span<const kernels::Epoch> epochs, int j) const {
    return update + (j < first_leap ? step * static_cast<double>(epochs[j].steps) : update);
  }
};

}  // namespace regretta
