// The expectations of an epoch given its start, for any noise law, in O(log N).
#if defined(REGRETTA_ROLLOUT_FORECAST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_FORECAST_INL_H
#undef REGRETTA_ROLLOUT_FORECAST_INL_H
#else
#define REGRETTA_ROLLOUT_FORECAST_INL_H
#endif

#include "kernels/algebra/moments-inl.h"
#include "kernels/rollout/epoch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// The covariance of z_t + σ B η_t.
inline Matrix Disturbance(const ClosedLoop& loop) {
  const int n = loop.states();
  return loop.explored() == 0 ? Matrix::Identity(n)
                              : Outer(loop.H.Cols(n, loop.explored())).PlusDiagonal(1);
}

// E x_N x_N'.
inline Matrix EndMoment(const ClosedLoop& loop, const Matrix& x, std::int64_t steps) {
  return Propagate(loop.G(), Disturbance(loop), x, steps, Wanted::kLast).last;
}

// The expected values of the like-named fields of EpochSums.
struct Forecast {
  Forecast(const ClosedLoop& loop, const Matrix& x, std::int64_t steps, bool drop_first)
      : transitions(static_cast<double>(drop_first ? steps - 1 : steps)) {
    SecondMoments moments = Propagate(loop.G(), Disturbance(loop), x, steps, Wanted::kLastAndSum);
    whole_gram = BlockDiagonal(moments.sum, static_cast<double>(steps), loop.explored());
    gram = drop_first ? whole_gram - BlockDiagonal(Outer(x), 1, loop.explored()) : whole_gram;
    end_moment = std::move(moments.last);
  }

  double transitions;
  Matrix gram;
  Matrix whole_gram;
  Matrix end_moment;
};

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
