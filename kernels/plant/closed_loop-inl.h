// The true plant under one action, in the plant's coordinates, and what its steps cost.
#pragma once

#include "kernels/pass.h"

#include "kernels/algebra/blocks-inl.h"
#include "kernels/plant/true_plant-inl.h"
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
  ClosedLoop(const TruePlant& truth, const View<Lanes>& K, const Matrix& E)
      : D((truth.K - K) * truth.coordinates.from), H(MulAdd(truth.B, D, truth.F)) {
    if (E.rows == 0) return;
    D = Beside(D, E);
    H = Beside(H, truth.B * E);
  }

  [[nodiscard]] int states() const { return H.rows; }
  [[nodiscard]] int added() const { return H.cols - H.rows; }  // the size of v
  [[nodiscard]] View<Lanes> G() const { return H.Cols(0, states()); }

  // Of all the epoch's steps so far, whose regressors have that Gram matrix.
  [[nodiscard]] Costs CostsOf(const TruePlant& truth, const Matrix& gram) const {
    if (earlier_gram.rows == 0) return CostsSinceChange(truth, gram);
    return CostsSinceChange(truth, gram - earlier_gram);
  }

  // The same, given the Gram matrix of only the steps under the plant in force.
  [[nodiscard]] Costs CostsSinceChange(const TruePlant& truth, const Matrix& gram) const {
    const int n = states();
    const Matrix gap_s = D * gram;
    const Matrix gap_gap = SymmetricProduct(gap_s, D.T());
    const Lanes stage = Dot(truth.stage_cost, gram.Block(0, 0, n, n)) + Dot(truth.R, gap_gap) -
                        2 * Dot(truth.RK, gap_s.Cols(0, n));
    // The loss is a sum of squares, so only round-off about a loss of zero can be negative.
    return {earlier.loss + Max(Dot(truth.S, gap_gap), 0), earlier.stage + stage};
  }

  // Closes the account of each plant that is no longer in force at that time, and follows the next.
  // `gram` is that of the epoch so far. H stays where it is in memory.
  void ChangePlant(TruePlant& truth, const Lanes& time, const Matrix& gram, const View<Lanes>& K,
                   const Matrix& E) {
    const Mask changes = truth.Outdated(time);
    if (earlier_gram.rows == 0) earlier_gram = Matrix::Zero(gram.rows, gram.cols);
    const Costs costs = CostsOf(truth, gram);
    earlier = {Select(changes, costs.loss, earlier.loss),
               Select(changes, costs.stage, earlier.stage)};
    earlier_gram = Select(changes, gram, earlier_gram);
    truth.MoveTo(time);
    ClosedLoop next(truth, K, E);
    D = std::move(next.D);
    H.Place(0, 0, next.H);
  }

  Matrix D;
  Matrix H;
  // Of the epoch's steps under earlier plants. The second is empty until the plant changes.
  Costs earlier{0, 0};
  Matrix earlier_gram;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
