// What an epoch starts from and what it ends with, in whitened coordinates.
#if defined(REGRETTA_ROLLOUT_EPOCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_EPOCH_INL_H
#undef REGRETTA_ROLLOUT_EPOCH_INL_H
#else
#define REGRETTA_ROLLOUT_EPOCH_INL_H
#endif

#include "kernels/cell.h"

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// u = −K x + σ η for a whole epoch, and the estimate that it rests on.
struct Decision {
  Matrix K;
  Lanes exploration_std = Lanes();
  Matrix estimate;  // the leading coordinates in the model's basis; the others are 0
  Mask projected = Mask();
  Mask riccati_failed = Mask();
};

// The plant under a decision: x_{t+1} = H s_t + z_t. The regressor s is (x, η), or x alone if no
// lane explores.
struct ClosedLoop {
  ClosedLoop(const Model& model, const TruePlant& truth, const Decision& decision) {
    const int n = truth.B.rows;
    const int m = truth.B.cols;
    const Matrix K = decision.K * model.L;
    H = truth.A - truth.B * K;
    if (Any(0 < decision.exploration_std)) {
      const Matrix G = std::exchange(H, Matrix(n, n + m));
      H.Place(0, 0, G);
      H.Place(0, n, decision.exploration_std * truth.B);
    }
  }

  [[nodiscard]] int states() const { return H.rows; }
  [[nodiscard]] int explored() const { return H.cols - H.rows; }
  [[nodiscard]] View<Lanes> G() const { return H.Cols(0, states()); }

  Matrix H;
};

// [X 0; 0 y·I], with `extra` rows and columns in the second block.
template <class Entry>
Matrix BlockDiagonal(const View<Entry>& X, const Lanes& y, int extra) {
  Matrix result = Matrix::Zero(X.rows + extra, X.cols + extra);
  result.Place(0, 0, X);
  for (int k = 0; k < extra; ++k) result(X.rows + k, X.cols + k) = y;
  return result;
}

// The matrix that takes the regressor s to u + Cx = −(K − C) x + σ η, for a gain C.
inline Matrix InputOffset(const Model& model, const Decision& decision, Constant C, int explored) {
  Matrix from_state = (C - decision.K) * model.L;
  if (explored == 0) return from_state;
  Matrix offset(C.rows, C.cols + explored);
  offset.Place(0, 0, from_state);
  offset.Place(0, C.cols, Matrix::Zero(explored, explored).PlusDiagonal(decision.exploration_std));
  return offset;
}

// The sums over the transitions that the policy learns from. The loss counts every step.
struct EpochSums {
  Matrix gram;        // Σ s_t s_t'
  Matrix cross;       // Σ x_{t+1} s_t'
  Matrix next_gram;   // Σ x_{t+1} x_{t+1}'
  Matrix whole_gram;  // Σ s_t s_t' over every step
  Matrix end;         // the state that the next epoch starts from
};

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
