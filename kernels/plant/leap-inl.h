// A long epoch drawn from its limit law, at a cost that does not depend on its length.
#pragma once

#include "kernels/noise/normals-inl.h"
#include "kernels/plant/forecast-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// A leap errs by about 20 halving times over the epoch's length, in the loss of the next epoch. An
// epoch that is too short for 2% is stepped through.
inline constexpr double kHalvingsPerLeap = 1024;

inline Mask MixesFastEnough(const ClosedLoop& loop, std::int64_t steps) {
  return kHalvingsPerLeap * HalvingTime(loop.G()) <= static_cast<double>(steps);
}

// The Gram matrix takes its expected value V̄. Σ w s' is Gaussian with covariance W ⊗ V̄, and the end
// state is Gaussian with its exact second moment.
inline EpochSums Leap(const TruePlant& truth, const ClosedLoop& loop, const Forecast& forecast,
                      const StreamName& stream) {
  const int width = loop.H.cols;
  const Matrix xi = StandardNormals(stream, 1 + width, loop.states());
  Matrix sw = Cholesky(forecast.gram).Colour(Matrix(xi.Rows(1, width)));
  if (truth.noise_factor.rows > 0) sw = sw * truth.noise_factor.T();
  const Matrix mixed = loop.H * sw;
  return {.gram = forecast.gram,
          .cross = loop.H * forecast.gram + sw.T(),
          .next_gram = Congruence(loop.H, forecast.gram) + (mixed + mixed.T()) +
                       forecast.transitions * truth.W,
          .whole_gram = forecast.whole_gram,
          .end = Cholesky(forecast.end_moment).Colour(Matrix(xi.Rows(0, 1).T()))};
}

// The sums of one stretch of an epoch and of the next, together.
inline EpochSums Joined(const EpochSums& first, const EpochSums& second) {
  return {.gram = first.gram + second.gram,
          .cross = first.cross + second.cross,
          .next_gram = first.NextGram() + second.NextGram(),
          .whole_gram = first.whole_gram + second.whole_gram,
          .end = second.end};
}

inline EpochSums Select(const Mask& where, const EpochSums& yes, const EpochSums& no) {
  return {.gram = Select(where, yes.gram, no.gram),
          .cross = Select(where, yes.cross, no.cross),
          .next_gram = Select(where, yes.NextGram(), no.NextGram()),
          .whole_gram = Select(where, yes.whole_gram, no.whole_gram),
          .end = Select(where, yes.end, no.end)};
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
