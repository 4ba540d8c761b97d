// The entry points of doubling.h: a problem in each lane.
#pragma once

#include <span>

#include "kernels/algebra/doubling.h"

#include "kernels/algebra/stack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

void SolveEachLyapunov(int n, std::span<LyapunovProblem> problems);

void SolveEachLqr(const LqrProblems& problems);

void SolveEachOffset(const OffsetProblems& problems);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
