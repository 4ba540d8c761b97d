// A long epoch drawn from its limit law, at a cost that does not depend on its length.
#if defined(REGRETTA_ROLLOUT_LEAP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_LEAP_INL_H
#undef REGRETTA_ROLLOUT_LEAP_INL_H
#else
#define REGRETTA_ROLLOUT_LEAP_INL_H
#endif

#include "kernels/algebra/cholesky-inl.h"
#include "kernels/noise/stream-inl.h"
#include "kernels/rollout/forecast-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// A leap errs by about 20 halving times over the epoch's length, in the loss of the next epoch, and
// by far less if a single step halves the state. A loop that is too slow for 2% is stepped through.
inline Mask MixesFastEnough(const Lanes& halving_time, std::int64_t steps) {
  return Select(halving_time <= 1, 128, 1024 * (halving_time - 1)) <= static_cast<double>(steps);
}

// The Gram matrix takes its expected value V̄. Σ z s' is Gaussian with covariance I ⊗ V̄, and the end
// state is Gaussian with its exact second moment.
inline EpochSums Leap(const ClosedLoop& loop, const Forecast& forecast, const StreamName& stream) {
  const int n = loop.states();
  const int width = loop.H.cols;
  const Matrix xi = StandardNormals(stream, 1 + width, n);
  const Matrix noise_sum_t = Cholesky(forecast.gram).Colour(Matrix(xi.Rows(1, width)));
  const Matrix mixed = loop.H * noise_sum_t;

  EpochSums sums;
  sums.gram = forecast.gram;
  sums.cross = loop.H * forecast.gram + noise_sum_t.T();
  sums.next_gram =
      (Congruence(loop.H, forecast.gram) + (mixed + mixed.T())).PlusDiagonal(forecast.transitions);
  sums.whole_gram = forecast.whole_gram;
  sums.end = Cholesky(forecast.end_moment).Colour(Matrix(xi.Rows(0, 1).T()));
  return sums;
}

inline EpochSums Select(const Mask& where, const EpochSums& yes, const EpochSums& no) {
  return {Select(where, yes.gram, no.gram), Select(where, yes.cross, no.cross),
          Select(where, yes.next_gram, no.next_gram), Select(where, yes.whole_gram, no.whole_gram),
          Select(where, yes.end, no.end)};
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
