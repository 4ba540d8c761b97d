// The kernel's matrix operations as compiled for one target, on plain numbers.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "kernels/pack.h"
#include "tests/kernels/plain.h"

namespace regretta::kernels {

// What to compute from the operands A and B. A number or a truth value comes back as a 1×1 matrix.
enum class Operation : std::uint8_t {
  kProduct,              // AB
  kProductOfTransposes,  // B'A'
  kMulAdd,               // B'A + B', with B' a constant that lies column by column
  kOuter,                // AA'
  kDot,                  // tr(A'B)
  kInverse,              // A⁻¹
  kSolve,                // A⁻¹B, for a definite A
  kColour,               // CB, where CC' = A
  kColourInverse,        // C⁻ᵀB
  kEigenvalues,
  kEigenvectors,
  kLargestEigenvalue,
  kIsStable,
  kCyclicGain,  // of the plant (A, B) under unit weights, and NaN if it is refused
};

// One result for each A, all of which have the same size. Each is in a lane of its own.
using Operate = std::vector<Plain> (*)(Operation operation, const std::vector<Plain>& As,
                                       const Plain& B);

// By target, and by the number of trajectories that the layout runs at once.
inline std::map<std::pair<std::string_view, int>, Operate>& Operations() {
  static std::map<std::pair<std::string_view, int>, Operate> compiled;
  return compiled;
}

}  // namespace regretta::kernels
