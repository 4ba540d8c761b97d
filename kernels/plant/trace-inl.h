// One trajectory's step, out of the lanes and into the user's coordinates.
#pragma once

#include "kernels/kernel.h"

#include "kernels/plant/closed_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Shows the step whose regressor is s, if the traced trajectory is among the live lanes.
inline void ShowToTracer(const Pack& pack, const Pass& pass, const TruePlant& truth,
                         const Mask& live, const Matrix& s, const ClosedLoop& loop,
                         const Matrix& gain, const Matrix& estimate) {
  const std::int64_t place = pass.tracer->trajectory() - pack.first;
  if (place < 0 || place >= kActiveLanes) return;
  const int lane = static_cast<int>(place);
  if (Stored(Indicator(live))[lane] == 0) return;
  const Matrix x = truth.coordinates.from * s.Rows(0, loop.states());
  const Matrix gap = loop.D * s;
  const Matrix u = gap - truth.K * x;
  pass.tracer->Add({LaneOf(x, lane), LaneOf(u, lane), LaneOf(gain, lane), LaneOf(estimate, lane),
                    Stored(Dot(gap, truth.S * gap))[lane]});
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
