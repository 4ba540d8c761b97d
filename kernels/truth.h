// What no policy knows: the true plants, each as one row of numbers.
#pragma once

#include <cstdint>
#include <utility>

#include "kernels/model.h"

namespace regretta::kernels {

// The parts of a plant's row. While a plant changes, K, S and P are the K_t, S_t and P_{t+1} of the
// Riccati recursion, and not that plant's stationary ones. A Part is a View, or its like for the
// code that writes the row.
template <class Part>
struct PlantFields {
  static int Size(int n, int m, int d) { return kNumbers + 3 * n * n + 3 * n * m + m * m + d; }

  PlantFields() = default;
  PlantFields(decltype(Part::data) row, int n, int m, int d) : numbers(row) {
    row += kNumbers;
    const auto next = [&](int rows, int cols) {
      return Part::RowMajor(std::exchange(row, row + rows * cols), rows, cols);
    };
    for (Part* square : {&F, &P, &stage_cost}) *square = next(n, n);
    B = next(n, m);
    RK = next(m, n);
    K = next(m, n);
    S = next(m, m);
    theta = next(d, 1);
  }

  // The first step under the next plant, which is infinite if there is none.
  [[nodiscard]] auto& until() const { return numbers[0]; }
  // J = tr(PW). While this plant is in force, the first T steps cost the best policy T·J plus the
  // surplus.
  [[nodiscard]] auto& average_cost() const { return numbers[1]; }
  [[nodiscard]] auto& cost_surplus() const { return numbers[2]; }
  // Every gain that is nearer to K, in the Frobenius norm, stabilizes.
  [[nodiscard]] auto& safe_gain_error() const { return numbers[3]; }
  // 1 if K looks ahead to a change of the plant, and 0 if it is the stationary gain.
  [[nodiscard]] auto& looks_ahead() const { return numbers[4]; }

  static constexpr int kNumbers = 5;
  decltype(Part::data) numbers = nullptr;
  // In the coordinates of the simulation:
  Part F, B;  // the optimal closed loop, and the input matrix
  Part P;
  Part stage_cost;  // Q + K'RK
  Part RK;
  // In the user's coordinates:
  Part K, S;
  Part theta;  // in the model's basis
};

// The plants of a pass are simulated in coordinates of their own: those in which W = I if they are
// well conditioned, as the noise is then the draws themselves, and otherwise those in which the
// optimal loop contracts.
struct Truth {
  Coordinates coordinates;
  // In those coordinates:
  Constant W, Q, R, x0;
  Constant noise_factor;  // from draws or recorded samples to the noise; empty if that is I

  // The rows follow one another in time, or else there is one for each trajectory of the call.
  Constant plants;
  bool by_trajectory = false;
};

}  // namespace regretta::kernels
