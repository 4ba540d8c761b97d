// The safeguard, which plays its own gain for some steps whenever ‖x‖ passes a bound.
#pragma once

#include "kernels/pass.h"

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class Guard {
 public:
  // `from` takes the plant's coordinates to the user's.
  Guard(const Safeguard& safeguard, Constant from)
      : safeguard_(safeguard),
        from_(from),
        bound_(safeguard.state_norm * safeguard.state_norm),
        calm_(0.999 * bound_ / SquaredStretch(from)) {}

  // Returns the lanes in which it plays this step. In those, it makes the v of the regressor
  // s = (x, v) what must be added to −K x.
  HWY_INLINE Mask Play(const Matrix& K, const Mask& live, Matrix& s) {
    const View<Lanes> state = s.Rows(0, from_.rows);
    if (All((SquaredNorm(state) < calm_) & (steps_left_ == 0))) return NoLane();
    const Matrix x = from_ * state;
    const Mask passed = (bound_ < SquaredNorm(x)) & (steps_left_ == 0);
    steps_left_ = Select(passed, static_cast<double>(safeguard_.steps), steps_left_);
    const Mask guarded = live & (0 < steps_left_);
    steps_left_ = steps_left_ - Indicator(guarded);
    if (Any(guarded)) {
      s.Place(x.rows, 0, Select(guarded, (K - safeguard_.gain) * x, s.Rows(x.rows, K.rows)));
    }
    return guarded;
  }

 private:
  // Gershgorin's bound on the largest eigenvalue of A'A.
  static double SquaredStretch(Constant A) {
    const Matrix AtA = Outer(Matrix(A.T()));
    Lanes largest = 0;
    for (int i = 0; i < AtA.rows; ++i) {
      Lanes sum = 0;
      for (int j = 0; j < AtA.cols; ++j) sum = sum + Abs(AtA(i, j));
      largest = Max(largest, sum);
    }
    return Largest(largest);
  }

  const Safeguard& safeguard_;
  Constant from_;
  double bound_;  // on ‖x‖² in the user's coordinates
  double calm_;   // one in the plant's coordinates that implies it
  Lanes steps_left_ = 0;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
