#include "engine/stats/scores.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

namespace regretta {
namespace {

class Losses {
 public:
  // Exponential, with the mean 1.
  std::vector<double> Draw() {
    std::vector<double> losses(256);
    for (double& loss : losses)
      loss = -std::log((static_cast<double>(engine_() >> 11U) + 1) * 0x1p-53);
    return losses;
  }

 private:
  std::mt19937_64 engine_{1};
};

Score ScoreOfOne(const std::vector<double>& losses, Statistic statistic = Statistic::kMean) {
  return CrossFittedScore({&losses, 1}, statistic);
}

TEST(Scores, OfASweepOfEqualMembersAreNotBiasedDownward) {
  Losses losses;
  constexpr int kRepeats = 200;
  double sum = 0;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    std::vector<std::vector<double>> members(11);
    for (std::vector<double>& member : members) member = losses.Draw();
    sum += CrossFittedScore(members, Statistic::kMean).value;
  }
  // The least of the members' means would give 0.90.
  EXPECT_NEAR(sum / kRepeats, 1, 0.025);
}

TEST(Scores, HaveOverallErrorsThatMatchTheirSpreadWhereSystemsShareTheirNoise) {
  for (const Statistic statistic : {Statistic::kMean, Statistic::kMedian}) {
    Losses losses;
    constexpr int kRepeats = 1000;
    const double truth = statistic == Statistic::kMean ? 1 : std::log(2);
    double squares = 0;
    double claimed = 0;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      const Score shared = ScoreOfOne(losses.Draw(), statistic);
      const std::array systems{shared, shared, shared, ScoreOfOne(losses.Draw(), statistic)};
      const auto [value, error] = GeometricMean(systems).WithError();
      squares += (value - truth) * (value - truth);
      claimed += error * error;
    }
    EXPECT_NEAR(std::sqrt(claimed / squares), 1, 0.12);
  }
}

TEST(Scores, AreToldApartByTheirPairedDifference) {
  Losses losses;
  std::vector<double> own = losses.Draw();
  const Score better = ScoreOfOne(own);
  for (double& loss : own) loss *= 1.01;
  const Score worse = ScoreOfOne(own);
  EXPECT_TRUE(Beats(better, worse));
  EXPECT_FALSE(Beats(worse, better));
  EXPECT_FALSE(Beats(better, {worse.value, {}, 0.06}));

  own[7] = kInfinity;
  EXPECT_TRUE(Beats(worse, ScoreOfOne(own)));
  EXPECT_TRUE(std::isfinite(ScoreOfOne(own, Statistic::kMedian).WithError().error));
}

}  // namespace
}  // namespace regretta
