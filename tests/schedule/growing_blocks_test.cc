#include <gtest/gtest.h>

#include "engine/plan/blocks.h"

namespace regretta {
namespace {

TEST(GrowingBlocks, DoubleUpToTheirLimitAndCoverEveryCount) {
  const Blocks blocks{2, 64, 2};
  for (std::int64_t b = 0; b < 1000; ++b) {
    const std::int64_t first = blocks.First(b);
    const std::int64_t size = b < 2           ? 16
                              : b < 3         ? 32
                              : first < 16384 ? 64
                              : first < 32768 ? 128
                                              : 256;
    ASSERT_EQ(blocks.First(b + 1) - blocks.First(b), size) << b;
    ASSERT_EQ(blocks.Covering(blocks.First(b)), b);
    ASSERT_EQ(blocks.Covering(blocks.First(b) + 1), b + 1);
  }
}

TEST(GrowingBlocks, AreOnlyForStudiesWhoseBlocksAreQuick) {
  EXPECT_GE(Blocks::ForCost(200, 1, 1, false).doublings, 8);
  EXPECT_EQ(Blocks::ForCost(200, 10'000, 1, false).doublings, 0);
  EXPECT_EQ(Blocks::ForCost(1e8, 1, 1, false).doublings, 0);
}

}  // namespace
}  // namespace regretta
