#pragma once

#include <array>
#include <cstdint>

namespace regretta::kernels {

// Changes whenever a seed stops giving the same draws, so that such runs are never mixed.
inline constexpr int kStreamVersion = 1;

enum class Purpose : std::uint8_t {
  kProcess,       // the z_t that every cell shares
  kEpochProcess,  // process noise of a warm-up, or of an epoch after a leap
  kExploration,
  kPolicy,  // a policy's own draws
  kLeap,
  kPlant,  // a true plant from the prior; the epoch counts the attempts
};

inline constexpr int kWarmupEpoch = -1;

// The name of a stream of random numbers. It holds no thread, block, shard or cell.
struct StreamName {
  std::uint64_t seed = 0;
  std::int64_t trajectory = 0;
  Purpose purpose = Purpose::kProcess;
  std::int64_t epoch = 0;  // from kWarmupEpoch to 2^55

  [[nodiscard]] StreamName For(Purpose other_purpose, std::int64_t other_epoch) const {
    return {seed, trajectory, other_purpose, other_epoch};
  }
};

// The generator's first state: Philox4x32-10 of (trajectory, purpose, epoch), keyed by the seed.
std::array<std::uint32_t, 4> FirstState(const StreamName& name);

}  // namespace regretta::kernels
