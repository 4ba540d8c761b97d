// The counter-based generator Philox4x32-10 of Salmon, Moraes, Dror and Shaw, "Parallel random
// numbers: as easy as 1, 2, 3" (2011). It turns the name of a stream into a generator's first
// state.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/noise/seed.h"

#include "kernels/algebra/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Four words for each trajectory of a pack.
using GeneratorStates = std::array<PerLane<std::uint32_t>, 4>;

namespace philox {

// Each word lies in the lower half of a 64-bit lane, which has room for its products.
using Wide = hn::ScalableTag<std::uint64_t>;
using Counter = hn::Vec<Wide>[4];
inline constexpr int kWideWidth = static_cast<int>(hn::MaxLanes(Wide()));

HWY_INLINE hn::Vec<Wide> Times(hn::Vec<Wide> word, std::uint32_t factor) {
  const hn::ScalableTag<std::uint32_t> halves;
  return hn::MulEven(hn::BitCast(halves, word), hn::Set(halves, factor));
}

// Replaces the counter by its random words, and stores those from `lane` on.
HWY_INLINE void Encrypt(Counter& x, std::uint64_t key, GeneratorStates& words, int lane) {
  for (std::uint64_t round = 0; round < 10; ++round) {
    const auto p = Times(x[0], 0xD2511F53);
    const auto q = Times(x[2], 0xCD9E8D57);
    x[0] = hn::ShiftRight<32>(q) ^ x[1] ^ hn::Set(Wide(), key + round * 0x9E3779B9);
    x[1] = q;
    x[2] = hn::ShiftRight<32>(p) ^ x[3] ^ hn::Set(Wide(), (key >> 32) + round * 0xBB67AE85);
    x[3] = p;
  }
  const hn::Rebind<std::uint32_t, Wide> narrow;
  for (int i = 0; i < 4; ++i) hn::Store(hn::TruncateTo(narrow, x[i]), narrow, &words[i][lane]);
}

}  // namespace philox

// The first states of `count` trajectories or more, from the name's own on.
inline GeneratorStates Seeded(const StreamName& name, int count = kLanes) {
  const philox::Wide d;
  const auto upper_epoch = static_cast<std::uint64_t>(name.epoch - kWarmupEpoch) >> 32;
  GeneratorStates states;
  for (int lane = 0; lane < count; lane += philox::kWideWidth) {
    const auto trajectory = hn::Iota(d, 0) + hn::Set(d, name.trajectory + lane);
    philox::Counter x{trajectory, hn::ShiftRight<32>(trajectory),
                      hn::Set(d, upper_epoch << 8 | static_cast<std::uint64_t>(name.purpose)),
                      hn::Set(d, name.epoch)};
    philox::Encrypt(x, name.seed, states, lane);
  }
  return states;
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
