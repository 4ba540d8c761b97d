// What the pack layout's inner loops work on. They take the steps x_{t+1} = H s_t + w_t, and add up
// their outer products. The regressor s_t is x_t, followed by η_t if the policy explores.
#pragma once

#include <optional>

#include "kernels/noise/stream-inl.h"
#include "kernels/steps/paired_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

struct RolloutState {
  View<Lanes> H;
  Matrix x;
  Matrix sums = {};                       // Σ s_t (s_t, x_{t+1})', on and above the diagonal
  std::optional<PairedSums> paired = {};  // in its place
  Matrix columns = {};                    // H once more, as tiled-inl.h reads it
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
