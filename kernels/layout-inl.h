// The entry points that both layouts have.
#if defined(REGRETTA_LAYOUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_LAYOUT_INL_H
#undef REGRETTA_LAYOUT_INL_H
#else
#define REGRETTA_LAYOUT_INL_H
#endif

#include "kernels/kernel.h"

#include "kernels/algebra/doubling-inl.h"
#include "kernels/rollout/simulate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

inline Layout ThisLayout() { return {Simulate, SolveEachRiccati, SolveEachLyapunov, SolveEachLqr}; }

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
