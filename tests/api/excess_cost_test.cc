// The excess cost of the gain in force, against the difference of two average costs.
#include <gtest/gtest.h>

#include "engine/api/trace.h"
#include "engine/model/lyapunov.h"
#include "tests/api/results.h"

namespace regretta::examples {
namespace {

// A study whose true plant is not the nominal one, and is known here.
Study WithKnownTruth(int n, int m) {
  Study study = Dense(n, m, 2);
  const Plant& nominal = study.system.family.nominal;
  const Plant change = study.system.family.Change(VectorOf({0.1, -0.05}));
  study.truth = {};
  study.truth.plant = Plant{nominal.A + change.A, nominal.B + change.B};
  return study;
}

double ExcessCostOf(const Study& study, const Matrix& K) {
  const Family& family = study.system.family;
  const Plant& plant = *study.truth.plant;
  const Matrix sigma = SolveLyapunov(plant.A - plant.B * K, study.noise.W).value();
  const Matrix P = std::get<Lqr>(SolveLqr(plant, family.Q, family.R)).P;
  return ((family.Q + K.transpose() * family.R * K) * sigma - P * study.noise.W).trace();
}

TEST(ExcessCosts, OfAHeldGainAreExactInBothLayouts) {
  for (const int n : {1, 3, 13, 29}) {
    const Study study = With(WithKnownTruth(n, 1), "kind='nominal'", {1, 1000});
    const Family& family = study.system.family;
    const double expected =
        ExcessCostOf(study, std::get<Lqr>(SolveLqr(family.nominal, family.Q, family.R)).K);
    const Dataset results = Results(study);
    for (const char* name : {"excess_cost", "excess_cost_quantile"}) {
      EXPECT_NEAR(EstimateOf(results, name, 1).value, expected, 1e-8 * expected) << n;
      EXPECT_EQ(EstimateOf(results, name, 1).error, 0);
    }
  }
}

TEST(ExcessCosts, AreThoseOfTheGainThatTookTheLastStep) {
  const std::vector<std::int64_t> horizons{7, 8, 9, 24, 25, 90, 200};
  for (const char* policy : {"kind='ce', first_epoch=8, growth=2", "kind='dual'"}) {
    const Study study = With(WithKnownTruth(3, 1), policy, horizons, 3);
    const Dataset results = Results(study);
    std::vector<double> expected(horizons.size());
    for (TraceOptions options; options.trajectory < 3; ++options.trajectory) {
      const std::vector<double> gains = Trace(study, options)["gain"].all();
      for (std::size_t h = 0; h < horizons.size(); ++h) {
        const Matrix K = Eigen::Map<const Matrix>(&gains.at(3 * (horizons[h] - 1)), 1, 3);
        expected[h] += ExcessCostOf(study, K) / 3;
      }
    }
    for (std::size_t h = 0; h < horizons.size(); ++h) {
      EXPECT_NEAR(ValueOf(results, "excess_cost_mean", h), expected[h], 1e-6 * expected[h])
          << policy << " at " << horizons[h];
    }
  }
}

TEST(ExcessCosts, GoWithTheSquareOfAGainsErrorFarBelowTheRoundOffOfJ) {
  Study study = With(WithKnownTruth(3, 1), "kind='fixed', gain=0", {10});
  const Family& family = study.system.family;
  const Matrix K = std::get<Lqr>(SolveLqr(*study.truth.plant, family.Q, family.R)).K;
  const auto excess = [&](double error) {
    study.policies[0].gain = K + error * Matrix::Ones(1, 3);
    return ValueOf(Results(study), "excess_cost_mean");
  };
  EXPECT_NEAR(1e10 * excess(1e-10) / excess(1e-5), 1, 1e-3);
}

TEST(ExcessCosts, OfAnUnstableGainAreInfiniteAndItsTrajectoriesAreCounted) {
  Study study = With(WithKnownTruth(3, 1), "kind='fixed', gain=0", {5}, 21);
  study.policies[0].gain = 50 * Matrix::Ones(1, 3);
  for (const bool simulated : {false, true}) {
    study.sampling.keep_trajectories = simulated;
    const Dataset results = Results(study);
    EXPECT_EQ(ValueOf(results, "excess_cost_mean"), kInfinity);
    EXPECT_EQ(ValueOf(results, "excess_cost_quantile"), kInfinity);
    EXPECT_EQ(CountOf(results, "unstable_trajectories"), simulated ? 21 : 1);
  }
}

}  // namespace
}  // namespace regretta::examples
