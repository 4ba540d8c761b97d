// The expectations of an epoch given its start, for any noise law, in O(log N).
#pragma once

#include "kernels/algebra/moments-inl.h"
#include "kernels/plant/closed_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The covariance of w_t + B E η_t.
inline Matrix Disturbance(const TruePlant& truth, const ClosedLoop& loop) {
  return loop.added() == 0 ? Matrix(truth.W)
                           : truth.W + Outer(loop.H.Cols(loop.states(), loop.added()));
}

// E x_N x_N'.
inline Matrix EndMoment(const TruePlant& truth, const ClosedLoop& loop, const Matrix& x,
                        std::int64_t steps) {
  return Propagate(loop.G(), Disturbance(truth, loop), x, steps, Wanted::kLast).last;
}

// The expected values of the like-named fields of EpochSums.
struct Forecast {
  Forecast(const TruePlant& truth, const ClosedLoop& loop, const Matrix& x, std::int64_t steps,
           bool drop_first)
      : transitions(static_cast<double>(drop_first ? steps - 1 : steps)) {
    SecondMoments moments =
        Propagate(loop.G(), Disturbance(truth, loop), x, steps, Wanted::kLastAndSum);
    const auto with_eta = [&](Matrix of_states, double count) HWY_ATTR {
      const int m = loop.added();
      if (m == 0) return of_states;
      return BlockDiagonal(of_states, Matrix::Zero(m, m).PlusDiagonal(count));
    };
    whole_gram = with_eta(std::move(moments.sum), static_cast<double>(steps));
    gram = drop_first ? whole_gram - with_eta(Outer(x), 1) : whole_gram;
    end_moment = std::move(moments.last);
  }

  double transitions;
  Matrix gram;
  Matrix whole_gram;
  Matrix end_moment;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
