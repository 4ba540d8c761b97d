// The inside of the noise, as compiled for one target: the generator, and what becomes of a word.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kernels/pack.h"

namespace regretta::kernels {

struct WordFunctions {
  using Input = PerLane<std::uint32_t>;

  Input (*next)(std::array<Input, 4>& states);
  PerLane<float> (*radius)(const Input& words);
  PerLane<float> (*cosine_of_upper_half)(const Input& words);
  PerLane<float> (*sine_of_lower_half)(const Input& words);
};

// For a target of AvailableKernels().
WordFunctions WordFunctionsOf(std::string_view target);

}  // namespace regretta::kernels
