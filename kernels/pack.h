#pragma once

#include <array>

namespace regretta::kernels {

// A pack is the trajectories that run together, one in each lane. Its size is the same on every
// target, however many SIMD registers that takes, so no layout and no result depends on the target.
inline constexpr int kLanes = 16;

template <class T>
struct alignas(64) PerLane : std::array<T, kLanes> {};

}  // namespace regretta::kernels
