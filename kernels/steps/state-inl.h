// What the pack layout's inner loops work on. They take the steps x_{t+1} = H s_t + w_t, and add up
// their outer products. The regressor s_t is x_t, followed by η_t if the policy explores.
#pragma once

#include <optional>

#include "kernels/noise/stream-inl.h"
#include "kernels/steps/paired_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The entries of H part by part, and in each part column by column. They are then read in order,
// and take no more of the cache than they must.
inline Matrix ColumnsOf(const Matrix& H) {
  Matrix columns(H.cols, H.rows);
  auto* to = reinterpret_cast<Register*>(columns.begin());
  for (int part = 0; part < kParts; ++part) {
    for (int j = 0; j < H.cols; ++j) {
      for (int i = 0; i < H.rows; ++i) *to++ = H(i, j).part[part];
    }
  }
  return columns;
}

struct RolloutState {
  View<Lanes> H;
  Matrix x;
  Matrix sums = {};                       // Σ s_t (s_t, x_{t+1})', on and above the diagonal
  std::optional<PairedSums> paired = {};  // in its place
  Matrix columns = {};                    // ColumnsOf(H)
  Lanes* peak = nullptr;  // if given, the largest ‖x_t‖² from which a step is taken
  Mask needed = !NoLane();

  // Whether those parts of the pack may be left behind.
  [[nodiscard]] HWY_INLINE bool Idle(int first, int parts = 1) const {
    RegisterMask any = needed.part[first];
    for (int p = 1; p < parts; ++p) any = reg::Or(any, needed.part[first + p]);
    return reg::AllFalse(any);
  }

  [[nodiscard]] HWY_INLINE const Register* Columns(int part) const {
    return reinterpret_cast<const Register*>(columns.data) + part * H.rows * H.cols;
  }

  // Takes note of the regressors of one part of the pack, which are stored `stride` apart.
  HWY_INLINE void Watch(const Register* rows, int steps, std::ptrdiff_t stride, int part) const {
    if (peak == nullptr) return;
    Register largest = peak->part[part];
    for (int t = 0; t < steps; ++t, rows += stride) {
      Register size = rows[0] * rows[0];
      for (int i = 1; i < x.rows; ++i) size = reg::MulAdd(rows[i], rows[i], size);
      largest = reg::Max(largest, size);
    }
    peak->part[part] = largest;
  }
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
