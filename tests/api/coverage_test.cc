// Standard errors, quantiles and worst cases mean what they say, over many seeds.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "tests/api/results.h"

namespace regretta::examples {
namespace {

constexpr int kSeeds = 400;  // a share near 95% is then known to 1.1%

// A statistic, and its place in its variable.
using Figure = std::pair<std::string, std::size_t>;

// The share of seeds whose interval of `reach` standard errors holds the value of a long run.
void ExpectCoverage(Study study, const std::vector<Figure>& figures, double reach, double least) {
  Study long_study = study;
  long_study.sampling.trajectories *= 100;
  long_study.sampling.seed = 0;
  const Dataset truth = Results(long_study);
  std::map<Figure, double> covered;
  for (study.sampling.seed = 1; study.sampling.seed <= kSeeds; ++study.sampling.seed) {
    const Dataset results = Results(study);
    for (const auto& [name, index] : figures) {
      const Estimate estimate = EstimateOf(results, name, index);
      const double miss = std::abs(estimate.value - EstimateOf(truth, name, index).value);
      covered[{name, index}] += miss <= reach * estimate.error ? 1.0 / kSeeds : 0;
    }
  }
  for (const auto& [figure, share] : covered) {
    EXPECT_GE(share, least) << figure.first;
    EXPECT_LE(share, 0.985) << figure.first;
    testing::Test::RecordProperty(
        figure.first + "_of_" + std::to_string(study.sampling.trajectories), std::to_string(share));
  }
}

Study PaperFce(std::vector<std::int64_t> horizons, std::int64_t trajectories) {
  return With(Paper(), "kind='fce', rho_max=0.45, matrix_radius=inf", std::move(horizons),
              trajectories);
}

TEST(Intervals, CoverAMeanAPairedDifferenceAndASlope) {
  Study study = PaperFce({100, 200, 400}, 200);
  study.policies.push_back(PolicyOf("kind='pooled_fce', growth=2, rho_max=0.45"));
  ExpectCoverage(study, {{"bellman_loss", 2}, {"regret", 2}, {"difference", 5}, {"log_slope", 0}},
                 1.98, 0.915);
}

TEST(Intervals, CoverAMedianAndATailQuantile) {
  Study study = PaperFce({100}, 500);
  study.sampling.quantiles = {0.5, 0.9};
  ExpectCoverage(study,
                 {{"bellman_loss_quantile", 0},
                  {"bellman_loss_quantile", 1},
                  {"realized_regret_quantile", 0},
                  {"realized_regret_quantile", 1}},
                 2, 0.905);
}

TEST(Intervals, OfTheReducedEstimatorCoverWhenThinned) {
  Study study = PaperFce({1024, 4096}, 500);
  study.sampling.estimator = Estimator::kReduced;
  ExpectCoverage(study, {{"bellman_loss", 1}, {"regret", 1}, {"log_slope", 0}}, 2, 0.915);
}

// The reach is Student's, for 19 degrees of freedom.
TEST(Intervals, OfTheReducedEstimatorCoverWithTwentyTrajectories) {
  Study study = PaperFce({2048}, 20);
  study.sampling.estimator = Estimator::kReduced;
  ExpectCoverage(study, {{"bellman_loss", 0}}, 2.09, 0.915);
}

TEST(Pairing, MakesTheDifferenceOfLikePoliciesPrecise) {
  Study study = PaperFce({400}, 500);
  study.policies.push_back(PolicyOf("kind='fce', name='b', rho_max=0.44, matrix_radius=inf"));
  const Dataset results = Results(study);
  EXPECT_EQ(EstimateOf(results, "difference", 0).error, 0);
  EXPECT_NEAR(ValueOf(results, "difference_mean", 1),
              ValueOf(results, "bellman_loss_mean", 1) - ValueOf(results, "bellman_loss_mean", 0),
              1e-13);
  EXPECT_LT(ValueOf(results, "difference_stderr", 1), ValueOf(results, "bellman_loss_stderr") / 10);
}

TEST(Quantiles, AreWithinOnePercentOfThoseOfTheKeptLosses) {
  Study study = PaperFce({300}, 5001);
  study.sampling.keep_trajectories = true;
  const Dataset results = Results(study, 2);
  std::vector<double> losses = results["bellman_loss"].all();
  std::sort(losses.begin(), losses.end());
  for (std::size_t q = 0; q < results.Size("quantile"); ++q) {
    const double exact = losses.at(std::lround(5000 * ValueOf(results, "quantile", q)));
    EXPECT_NEAR(ValueOf(results, "bellman_loss_quantile", q), exact, 0.01 * exact) << q;
  }
}

// Like states with noise of their own: all directions have one mean, and unlike errors.
TEST(WorstCase, IsNotBiasedUpwardAsTheLargestMeanIs) {
  Study study = With(UnknownColumns(3, 3, 0, 3), "kind='nominal'", {10});
  Family& family = study.system.family;
  family.Q = family.R = family.nominal.B = study.noise.W = Matrix::Identity(3, 3);
  family.nominal.A = 0.5 * family.Q;
  family.parameters = {family.parameters[0], family.parameters[4], family.parameters[8]};
  study.system.x0.setZero();
  study.truth = {std::vector{VectorOf({1, 0, 0}), VectorOf({0, 1, 0}), VectorOf({0, 0, 1})}, {0.2}};
  const double exact = ValueOf(Results(study), "worst_case_mean");
  study.sampling.keep_trajectories = true;
  study.sampling.trajectories = 64;
  Moments worst;
  Moments largest;
  for (study.sampling.seed = 1; study.sampling.seed <= kSeeds; ++study.sampling.seed) {
    const Dataset results = Results(study);
    worst.Merge({1, ValueOf(results, "worst_case_mean"), 0});
    largest.Merge(
        {1, ValueOf(results, "bellman_loss_mean", CountOf(results, "worst_case_direction")), 0});
  }
  EXPECT_TRUE(Agree(worst.Mean(), {exact, 0}, 0.005));
  EXPECT_GT(largest.mean, exact + 10 * largest.Mean().error);
  RecordProperty("biases",
                 testing::PrintToString(std::pair(worst.mean / exact, largest.mean / exact)));
}

}  // namespace
}  // namespace regretta::examples
