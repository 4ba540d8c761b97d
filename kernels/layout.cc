// The entry points of one instruction set in one layout.
#include <algorithm>

#include "kernels/kernel.h"

#include "kernels/algebra/doubling-inl.h"
#include "kernels/plant/control_loop-inl.h"
#include "kernels/policies/learner-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

Layout ThisLayout() { return {Simulate, SolveEachLyapunov, SolveEachLqr, SolveEachOffset}; }

#ifdef REGRETTA_SINGLE_LAYOUT

void MultiplyInto(Constant A, Constant B, double* C) {
  product::Tiled({product::AsLanes(A), product::AsLanes(B), {reinterpret_cast<Lanes*>(C), B.cols}});
}

void AddEntryPoints(Kernel& kernel) {
  kernel.single = ThisLayout();
  kernel.multiply = MultiplyInto;
}

#else

void DrawFirst(Distribution distribution, const StreamName& first, std::span<PerLane<float> > z) {
  Stream stream(distribution, first, 1, std::ssize(z));
  for (auto next = z.begin(); next != z.end();) {
    const Chunk<float> chunk = stream.Take(z.end() - next);
    next = std::copy_n(chunk.z, chunk.steps, next);
  }
}

void AddEntryPoints(Kernel& kernel) {
  kernel.pack = ThisLayout();
  kernel.draw = DrawFirst;
  for (const LearnerType& type : LearnerTypes()) kernel.learner_kinds.push_back(type.kind);
}

#endif

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
