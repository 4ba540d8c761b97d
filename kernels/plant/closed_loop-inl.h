// The true plant under one action, in the plant's coordinates, and what its steps cost.
#pragma once

#include "kernels/pass.h"

#include "kernels/algebra/blocks-inl.h"
#include "kernels/policies/epoch_data-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Summed over some steps.
struct Costs {
  Lanes loss;   // ‖u + K_θ x‖² under the weight S_θ
  Lanes stage;  // x'Qx + u'Ru
};

// Under u = −K x + E v, the regressor is s = (x, v). Then u + K_θ x = D s, and x_next = H s + w.
struct ClosedLoop {
  ClosedLoop(const TruePlant& truth, const Matrix& K, const Matrix& E)
      : D((truth.K - K) * truth.coordinates.from), H(MulAdd(truth.B, D, truth.F)) {
    if (E.rows == 0) return;
    D = Beside(D, E);
    H = Beside(H, truth.B * E);
  }

  [[nodiscard]] int states() const { return H.rows; }
  [[nodiscard]] int added() const { return H.cols - H.rows; }  // the size of v
  [[nodiscard]] View<Lanes> G() const { return H.Cols(0, states()); }

  // Of the steps whose regressors have that Gram matrix.
  [[nodiscard]] Costs CostsOf(const TruePlant& truth, const Matrix& gram) const {
    const int n = states();
    const Matrix gap_s = D * gram;
    const Matrix gap_gap = SymmetricProduct(gap_s, D.T());
    // The loss is a sum of squares, so only round-off about a loss of zero can be negative.
    return {Max(Dot(truth.S, gap_gap), 0), Dot(truth.stage_cost, gram.Block(0, 0, n, n)) +
                                               Dot(truth.R, gap_gap) -
                                               2 * Dot(truth.RK, gap_s.Cols(0, n))};
  }

  Matrix D;
  Matrix H;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
