// Divergence, Riccati failures and unstable epochs are counted, and never dropped.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/api/results.h"

namespace regretta::examples {
namespace {

// x ← (a + θ_1) x + (1 + θ_2) u + w.
Study ScalarPlant(double a, const std::vector<double>& theta) {
  Study study = UnknownColumns(1, 1, 0, 2);
  Family& family = study.system.family;
  family.Q = family.R = family.nominal.B = study.noise.W = Matrix::Ones(1, 1);
  family.nominal.A(0, 0) = a;
  study.system.x0.setZero();
  study.truth = FixedAt(VectorOf(theta));
  return study;
}

// Estimates from two steps are wild, and a long second epoch lets the worst of them run away.
Study SometimesDiverging() {
  Study study = With(ScalarPlant(0.5, {0.1, 0.1}),
                     "kind='ce', first_epoch=2, growth=1000, ridge=0.01, rho_max=inf",
                     {500, 1000, 1500, 2000}, 400);
  study.sampling.keep_trajectories = true;
  return study;
}

TEST(Divergence, CountsEachLossAbove1e150AndMakesTheMeansInfinite) {
  const Dataset results = Results(SometimesDiverging());
  const std::span losses = std::span(results["bellman_loss"].all()).last(400);
  const auto diverged = std::count(losses.begin(), losses.end(), kInfinity);
  ASSERT_GT(diverged, 4);
  EXPECT_EQ(std::count_if(losses.begin(), losses.end(), [](double x) { return x <= 1e150; }),
            400 - diverged);
  EXPECT_EQ(CountOf(results, "diverged", 3), diverged);
  EXPECT_EQ(CountOf(results, "trajectories", 3), 400);
  EXPECT_GE(CountOf(results, "unstable_epochs", 3), diverged);
  for (const char* name : {"bellman_loss", "regret", "cost_regret", "worst_case"}) {
    EXPECT_EQ(EstimateOf(results, name, 3).value, kInfinity) << name;
    EXPECT_TRUE(std::isnan(EstimateOf(results, name, 3).error)) << name;
  }
}

TEST(Divergence, LeavesNoFitButValidQuantiles) {
  const Dataset results = Results(SometimesDiverging());
  for (const char* name : {"rate_exponent", "log_slope", "sqrt_slope", "log_intercept"}) {
    EXPECT_TRUE(std::isnan(ValueOf(results, name))) << name;
  }
  EXPECT_EQ(results["rate_verdict"].all<std::string>()[0], "undecided");
  std::vector losses(results["bellman_loss"].all().end() - 400,
                     results["bellman_loss"].all().end());
  std::sort(losses.begin(), losses.end());
  const double median = (losses[199] + losses[200]) / 2;
  EXPECT_NEAR(results["bellman_loss_quantile"].at({0, 0, 0, 3, 4}), median, 0.01 * median);
  EXPECT_EQ(results["bellman_loss_quantile"].at({0, 0, 0, 3, 8}), kInfinity);
}

TEST(Divergence, OfAFixedGainIsExactUntilItPasses1e150) {
  Study study =
      With(ScalarPlant(2, {0, 0.1}), "kind='fixed', gain=[[0]]", {100, 101, 300, 1 << 30});
  const Dataset results = Results(study);
  EXPECT_NEAR(ValueOf(results, "bellman_loss_mean", 1) / ValueOf(results, "bellman_loss_mean"), 4,
              1e-12);
  for (const int h : {2, 3}) {
    EXPECT_EQ(ValueOf(results, "bellman_loss_mean", h), kInfinity);
    EXPECT_EQ(ValueOf(results, "regret_mean", h), kInfinity);
  }
}

TEST(Divergence, IsCountedUnderLeapsAndTheReducedEstimator) {
  Study study =
      With(ScalarPlant(0.5, {2, 0}), "kind='fce', rho_max=0.1, matrix_radius=1", {1 << 16}, 20);
  study.sampling.leap_after = 512;
  for (const Dataset& results : {Results(study), ReducedResults(study)}) {
    EXPECT_EQ(CountOf(results, "diverged"), 20);
    EXPECT_EQ(ValueOf(results, "regret_mean"), kInfinity);
  }
}

TEST(UnstableEpochs, AreThoseWhoseGainLeavesTheTruePlantUnstable) {
  // The estimate stays near 0, so the loop is near 0.2344 + θ_1 in all three epochs.
  const std::string timid = "kind='fce', first_epoch=4, rho_max=1e-6, matrix_radius=1";
  const Dataset unstable = Results(With(ScalarPlant(0.5, {0.77, 0}), timid, {28}, 21));
  EXPECT_EQ(CountOf(unstable, "unstable_epochs"), 3 * 21);
  EXPECT_EQ(CountOf(unstable, "diverged"), 0);
  EXPECT_EQ(CountOf(Results(With(ScalarPlant(0.5, {0.76, 0}), timid, {28}, 21)), "unstable_epochs"),
            0);
}

// No input reaches the second state. The noise first makes its mode look like 2, and then like 0.
TEST(RiccatiFailures, KeepTheGainAndAreCounted) {
  Study study = With(Paper(),
                     "kind='ce', first_epoch=4, growth=1, exploration_std=0, pool=false, "
                     "ridge=0, rho_max=5",
                     {12}, 5);
  study.system.family.parameters[1] = {VectorOf({0, 0, 0, 1}).reshaped(2, 2), Matrix::Zero(2, 1)};
  study.system.family.parameters[0].A(1, 0) = 0;
  study.truth = FixedAt(VectorOf({0.2, 0}));
  study.noise = {Law::kRecorded, {}, 0, Matrix::Zero(12, 2)};
  study.noise.samples.col(1).head(4) << 1, 2, 4, 8;
  study.noise.samples(0, 0) = 1;
  const Dataset results = Results(study);
  EXPECT_EQ(CountOf(results, "riccati_failures"), 5);
  EXPECT_EQ(ValueOf(results, "gain_error_mean", 1), ValueOf(results, "gain_error_mean", 0));
  EXPECT_NEAR(ValueOf(results, "gain_error_mean", 2), 0, 1e-12);
}

}  // namespace
}  // namespace regretta::examples
