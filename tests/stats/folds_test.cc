#include "engine/stats/folds.h"

#include <gtest/gtest.h>

#include <random>

namespace regretta {
namespace {

// The values of x and y have variance 1, and in one trajectory the correlation ρ. If x has the
// first n trajectories and y the first m ≥ n, the means differ with variance 1/n + 1/m − 2ρ/m.
TEST(Differences, HaveTheRightErrorWhateverTheTwoCounts) {
  constexpr double kRho = 0.8;
  constexpr int kRuns = 2000;
  std::mt19937_64 generator(1);
  std::normal_distribution<double> normal;
  for (const auto& [n, m] : {std::pair(16, 80), {32, 96}, {100, 100}, {128, 256}, {100, 300}}) {
    double variance = 0;
    for (int run = 0; run < kRuns; ++run) {
      Folds x;
      Folds y;
      for (int i = 0; i < m; ++i) {
        const double shared = normal(generator);
        y.count[i % kFolds] += 1;
        y.sum[i % kFolds] += kRho * shared + std::sqrt(1 - kRho * kRho) * normal(generator);
        if (i >= n) continue;
        x.count[i % kFolds] += 1;
        x.sum[i % kFolds] += shared;
      }
      const Estimate gap = Difference(Replicates::MeanOf({&x, 1}), Replicates::MeanOf({&y, 1}));
      variance += gap.error * gap.error / kRuns;
    }
    EXPECT_NEAR(std::sqrt(variance / (1.0 / n + (1 - 2 * kRho) / m)), 1, 0.07) << n << ", " << m;
  }
}

}  // namespace
}  // namespace regretta
