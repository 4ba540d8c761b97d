// Sums of outer products that take the steps in pairs, which saves a third of their multiply-adds.
//
// Let the regressors a and b follow one another, and lead to the state c. With P = (a + b)(a + b)'
// and N = (a − b)(a − b)', which are symmetric,
//   a a' + b b' = (P + N)/2   and   b a' + c b' = (P − N)/2 + (c − a) b',
// where the second is meant for the rows that belong to states.
#pragma once

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Whether all lanes take every step together. Only then can a pack pair them.
enum class Clock : bool { kOwn, kCommon };

struct PairedSums {
  PairedSums(int states, int width)
      : P(Matrix::Zero(width, width)),
        N(Matrix::Zero(width, width)),
        rest(Matrix::Zero(states, width)) {}

  // Σ s_t s_t'.
  [[nodiscard]] Matrix Gram() const {
    Matrix gram = 0.5 * (P + N);
    if (unpaired.rows > 0) {
      AddProduct(gram, unpaired.T(), unpaired, gram.From(0, 0), Shape::kSymmetric);
    }
    gram.Mirror();
    return gram;
  }

  // Σ x_{t+1} s_t', given the last state.
  [[nodiscard]] Matrix Cross(const Matrix& x) const {
    Matrix both_ways = 0.5 * (P - N);
    both_ways.Mirror();
    Matrix cross = both_ways.Rows(0, rest.rows) + rest;
    if (unpaired.rows > 0) AddProduct(cross, x, unpaired, cross.From(0, 0));
    return cross;
  }

  Matrix P;         // summed, on and above the diagonal
  Matrix N;         // likewise
  Matrix rest;      // Σ (c − a) b'
  Matrix unpaired;  // the last regressor, as a row, if it waits for the next
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
