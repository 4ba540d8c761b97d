#include "kernels/noise/seed.h"

#include <Random123/philox.h>

namespace regretta::kernels {

std::array<std::uint32_t, 4> FirstState(const StreamName& name) {
  const auto word = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  const auto trajectory = static_cast<std::uint64_t>(name.trajectory);
  const philox4x32_ctr_t counter{{word(trajectory), word(trajectory >> 32),
                                  static_cast<std::uint32_t>(name.purpose), word(name.epoch)}};
  const philox4x32_key_t key{{word(name.seed), word(name.seed >> 32)}};
  const philox4x32_ctr_t state = philox4x32_R(10, counter, key);
  return {state[0], state[1], state[2], state[3]};
}

}  // namespace regretta::kernels
