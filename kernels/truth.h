// What no policy knows: the true plants, each as one row of numbers.
#pragma once

#include <cstdint>
#include <utility>

#include "kernels/model.h"

namespace regretta::kernels {

// The parts of a plant's row. While a plant changes, K, S and P are the K_t, S_t and P_{t+1} of the
// Riccati recursion, and not that plant's stationary ones.
template <class Entry>
struct PlantFields {
  static int Size(int n, int m, int d) { return kNumbers + 3 * n * n + 3 * n * m + m * m + d; }

  PlantFields() = default;
  PlantFields(const Entry* row, int n, int m, int d) : numbers(row) {
    row += kNumbers;
    const auto next = [&](int rows, int cols) {
      return View<Entry>::RowMajor(std::exchange(row, row + rows * cols), rows, cols);
    };
    for (View<Entry>* square : {&F, &P, &stage_cost}) *square = next(n, n);
    B = next(n, m);
    RK = next(m, n);
    K = next(m, n);
    S = next(m, m);
    theta = next(d, 1);
  }

  // The first step under the next plant, which is infinite if there is none.
  [[nodiscard]] const Entry& until() const { return numbers[0]; }
  // J = tr(PW). While this plant is in force, the first T steps cost the best policy T·J plus the
  // surplus.
  [[nodiscard]] const Entry& average_cost() const { return numbers[1]; }
  [[nodiscard]] const Entry& cost_surplus() const { return numbers[2]; }
  // Every gain that is nearer to K, in the Frobenius norm, stabilizes. It is negative if K is not
  // the stationary gain.
  [[nodiscard]] const Entry& safe_gain_error() const { return numbers[3]; }

  static constexpr int kNumbers = 4;
  const Entry* numbers = nullptr;
  // In the coordinates of the simulation:
  View<Entry> F, B;  // the optimal closed loop, and the input matrix
  View<Entry> P;
  View<Entry> stage_cost;  // Q + K'RK
  View<Entry> RK;
  // In the user's coordinates:
  View<Entry> K, S;
  View<Entry> theta;  // in the model's basis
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
