// The inside of the noise, as compiled for one target: the generator, and what becomes of a word.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/noise/law.h"
#include "kernels/noise/seed.h"
#include "kernels/pack.h"

namespace regretta::kernels {

struct WordFunctions {
  using Input = PerLane<std::uint32_t>;

  std::array<std::uint32_t, 4> (*philox)(const std::array<std::uint32_t, 4>& counter,
                                         std::uint64_t key);
  Input (*next)(std::array<Input, 4>& states);
  PerLane<float> (*radius)(const Input& words);
  PerLane<float> (*cosine_of_upper_half)(const Input& words);
  PerLane<float> (*sine_of_lower_half)(const Input& words);
  // What a LaneStream shows of the next `steps`, after it has made these advances.
  std::vector<PerLane<float>> (*peek)(Distribution distribution, const StreamName& name, int width,
                                      std::span<const PerLane<double>> advances, int steps);
};

// By target.
inline std::map<std::string_view, WordFunctions>& CompiledWordFunctions() {
  static std::map<std::string_view, WordFunctions> compiled;
  return compiled;
}

}  // namespace regretta::kernels
