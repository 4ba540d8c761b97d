#include "kernels/noise/seed.h"

#include "kernels/noise/philox-inl.h"

namespace regretta::kernels {

std::array<std::uint32_t, 4> FirstState(const StreamName& name) {
  const auto states = REGRETTA_SIMD::Seeded(name, 1);
  return {states[0][0], states[1][0], states[2][0], states[3][0]};
}

}  // namespace regretta::kernels
