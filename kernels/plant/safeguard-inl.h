// The safeguard, which plays its own gain for some steps whenever ‖x‖ passes a bound.
#pragma once

#include <algorithm>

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
    wary_ = std::max(wary_ - 1, 0);
    if (All((SquaredNorm(state) < calm_) & !(live & (0 < steps_left_)))) return NoLane();
    wary_ = kWarySteps;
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

  // Whether it is worth taking steps without asking Play, and checking them afterwards.
  [[nodiscard]] bool AtEase(const Mask& running) const {
    return wary_ == 0 && !Any(running & (0 < steps_left_));
  }

  // Of the lanes that took such steps, those in which it would have stayed out, given their largest
  // ‖x‖² in the plant's coordinates.
  Mask StaysOut(const Mask& tried, const Lanes& peak) {
    const Mask calm = peak < calm_;
    if (Any(tried & !calm)) wary_ = kWarySteps;
    return tried & calm;
  }

 private:
  static constexpr int kWarySteps = 64;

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
  int wary_ = 0;  // the calm steps that must pass before it is at ease
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
