// The largest study that Regretta takes.
#pragma once

#include <cstdint>

namespace regretta {

inline constexpr int kMaxStates = 64;
inline constexpr int kMaxInputs = 64;
inline constexpr int kMaxParameters = 1024;
inline constexpr int kMaxPolicies = 10'000;
inline constexpr int kMaxQuantiles = 1000;
inline constexpr int kMaxCells = 100'000;
inline constexpr std::int64_t kMaxHorizon = std::int64_t{1} << 50;
inline constexpr std::int64_t kMaxTrajectories = std::int64_t{1} << 50;  // exact in a double
inline constexpr std::int64_t kMaxFileBytes = std::int64_t{16} << 20;

}  // namespace regretta
