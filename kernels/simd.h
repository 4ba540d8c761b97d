// The instruction set and the layout that this file is being compiled for. Every file that includes
// this one is compiled once for each pair of them, in the namespace REGRETTA_SIMD: see Simd.cmake.
//
// In the pack layout, a Lanes holds a number for each trajectory of a pack, and every operation
// runs across trajectories. That wastes no lane at any size, but a matrix takes sixteen times the
// cache. In the single layout, a Lanes holds one trajectory's number, and vectors run along the
// rows of a matrix.
#pragma once

// Highway's baseline is then NEON or scalar code, and never SSE or SVE. Since Highway 1.0.4, the
// bit above HWY_NEON is HWY_NEON_WITHOUT_AES, which runs on every 64-bit Arm.
#define HWY_DISABLED_TARGETS \
  ~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_NEON << 1 | HWY_EMU128 | HWY_SCALAR)
#include <hwy/detect_targets.h>

// This is what hwy/foreach_target.h does for each target in turn. The instruction set is enabled
// between HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE, so the standard library never sees it.
#undef HWY_TARGET
#define HWY_TARGET REGRETTA_HWY_TARGET
#include <hwy/highway.h>

// For a lambda that is the body of an inner loop.
#define REGRETTA_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))
