// All the horizons of a fixed plant come from one pass, under any kind of schedule.
#include <gtest/gtest.h>

#include <numeric>

#include "engine/api/trace.h"
#include "tests/api/results.h"

namespace regretta::examples {
namespace {

const std::vector<std::int64_t> kHorizons{1, 31, 32, 33, 96, 300, 301, 1500, 3500};

void ExpectTheValuesOfSeparateRuns(const std::string& policy, Study study = Dense(3, 2, 3, 1)) {
  SCOPED_TRACE(policy);
  study = With(study, policy, kHorizons, 21);
  const Dataset together = Results(study);
  for (std::size_t h = 0; h < kHorizons.size(); ++h) {
    study.sampling.horizons = {kHorizons[h]};
    const Dataset alone = Results(study);
    for (const char* name :
         {"bellman_loss_mean", "bellman_loss_stderr", "regret_mean", "realized_regret_mean",
          "updates_mean", "final_gain_error_mean", "final_parameter_error_mean"}) {
      const double expected = ValueOf(alone, name);
      if (std::isnan(expected) && std::isnan(ValueOf(together, name, h))) continue;
      ASSERT_NEAR(ValueOf(together, name, h), expected, 1e-11 * (1 + std::abs(expected)))
          << name << " at T = " << kHorizons[h];
    }
    for (std::size_t j = 0; CountOf(alone, "epoch_start") == 0 && j < alone.Size("epoch"); ++j) {
      const double expected = ValueOf(alone, "epoch_loss_mean", j);
      ASSERT_NEAR(together["epoch_loss_mean"].at({0, 0, 0, h, j}), expected, 1e-11 * expected);
    }
  }
}

TEST(OnePass, GivesTheValuesOfSeparateRuns) {
  for (const char* policy :
       {"kind='nominal'", "kind='fce'", "kind='dual'", "kind='ce', exploration_std=0.3, warmup={}",
        "kind='ce', exploration_std=0.3, growth='determinant'",
        "kind='thompson', growth='determinant', min_epoch=40",
        "kind='fce', safeguard={state_norm=3, steps=5}"}) {
    ExpectTheValuesOfSeparateRuns(policy);
  }
}

TEST(OnePass, GivesThemUnderTheReducedEstimatorAndUnderLeaps) {
  Study reduced = Dense(3, 2, 3, 1);
  reduced.sampling.estimator = Estimator::kReduced;
  ExpectTheValuesOfSeparateRuns("kind='fce'", reduced);
  Study leaping = Paper();
  leaping.truth = FixedAt(VectorOf({0.1, 0}));
  leaping.sampling.leap_after = 1024;
  ExpectTheValuesOfSeparateRuns("kind='fce'", leaping);
  ExpectTheValuesOfSeparateRuns("kind='ce', growth='determinant'", leaping);
}

TEST(RealizedRegret, IsTheSummedStageCostLessTheOptimalOne) {
  const Study study = With(Dense(3, 2, 3, 1), "kind='ce', exploration_std=0.3", {200});
  const Dataset trace = Trace(study);
  const Family& family = study.system.family;
  const Eigen::Map<const Matrix> x(trace["x"].all().data(), 3, 200);
  const Eigen::Map<const Matrix> u(trace["u"].all().data(), 2, 200);
  const double cost = x.cwiseProduct(family.Q * x).sum() + u.cwiseProduct(family.R * u).sum();
  const Dataset results = Results(study);
  EXPECT_NEAR(ValueOf(results, "realized_regret_mean"),
              cost - 200 * ValueOf(results, "average_cost"), 1e-10 * cost);
}

TEST(EveryStep, MayBeAnUpdateFarBeyondTheEpochsThatAreRecorded) {
  Study study = With(UnknownColumns(1, 1, 0, 1), "kind='ce', first_epoch=1, growth=1", {4096}, 3);
  const Dataset recorded = Results(study);
  study.sampling.horizons = {4096, 10'000};
  const Dataset longer = Results(study);
  EXPECT_EQ(ValueOf(longer, "bellman_loss_mean"), ValueOf(recorded, "bellman_loss_mean"));
  EXPECT_EQ(ValueOf(longer, "updates_mean", 1), 9999);
  EXPECT_EQ(longer.Size("epoch"), 1);
}

TEST(Techniques, AreWithheldFromAPolicyWithASafeguard) {
  Study study = With(Dense(2, 1, 2), "kind='ce', safeguard={state_norm=9, steps=2}", {2000}, 16);
  const double plain = ValueOf(Results(study), "bellman_loss_mean");
  study.sampling.leap_after = 128;
  const Dataset asked = ReducedResults(study);
  EXPECT_EQ(ValueOf(asked, "bellman_loss_mean"), plain);
  EXPECT_EQ(CountOf(asked, "leapt"), 0);
  EXPECT_TRUE(TechniquesOf(asked).starts_with("plain steps"));
}

}  // namespace
}  // namespace regretta::examples
