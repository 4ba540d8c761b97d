#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <string>

#include "kernels/kernel.h"

namespace regretta::kernels {

// A suite whose tests run once on each kernel that the machine has.
class EveryKernel : public testing::TestWithParam<std::size_t> {
 protected:
  static const Kernel& kernel() { return AvailableKernels()[GetParam()]; }
};

inline auto KernelIndices() { return testing::Range<std::size_t>(0, AvailableKernels().size()); }

inline std::string TargetName(const testing::TestParamInfo<std::size_t>& info) {
  return std::string(AvailableKernels()[info.param].target);
}

}  // namespace regretta::kernels
