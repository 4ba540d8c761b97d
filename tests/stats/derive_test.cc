#include "engine/stats/derive.h"

#include <gmock/gmock.h>
#include <oneapi/tbb/task_arena.h>

#include "tests/stats/outcomes.h"

namespace regretta {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

// Its epochs are ten steps long.
PassFacts PassAt(const std::vector<std::int64_t>& horizons, int epochs = 2) {
  PassFacts pass;
  for (std::int64_t j = 0; j < epochs; ++j) pass.epoch_starts.push_back(10 * j);
  for (const std::int64_t horizon : horizons) {
    pass.cells.push_back({.horizon = horizon, .average_cost = 1, .start_value = 3});
  }
  return pass;
}

// Of one policy, with the same pass in each direction.
Dataset Derived(const PassFacts& pass, const Tallies& directions) {
  Dataset results;
  results.Set("policy", std::vector<std::string>{"only"});
  results.Set("radius", std::vector{1.0});
  results.Set("direction", std::vector<std::int64_t>(directions.size()));
  results.Set("horizon", std::vector<std::int64_t>(pass.cells.size()));
  results.Set("quantile", std::vector{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99});
  Derive({1, std::ssize(directions), std::ssize(pass.cells), std::vector(directions.size(), pass)},
         directions, results);
  return results;
}

TEST(DerivedCells, ShareTheEarlierEpochsOfTheirPassAndEndAtTheirOwnHorizon) {
  const Dataset results =
      Derived(PassAt({5, 10, 15}), {TallyOf(OwnIndex, 0, 101, kPlainForm, {0.5, 1, 1.5})});
  EXPECT_THAT(results["bellman_loss_mean"].all(), ElementsAre(25, 50, 75));
  EXPECT_THAT(results["epoch_start"].all<std::int64_t>(), ElementsAre(0, -1, 0, -1, 0, 10));
  EXPECT_THAT(results["epoch_loss_mean"].all(), ElementsAre(25, IsNan(), 50, IsNan(), 50, 25));
  EXPECT_THAT(results["gain_error_mean"].all(), ElementsAre(50, IsNan(), 50, IsNan(), 50, 50));
  EXPECT_THAT(results["updates_mean"].all(), ElementsAre(0, 0, 1));
  EXPECT_THAT(results["worst_trajectory"].all<std::int64_t>(), Each(100));
}

TEST(DerivedCells, DivergeOnlyFromTheHorizonAtWhichATrajectoryDoes) {
  const auto loss = [](int i) { return i == 3 ? 0.6e150 : 1; };
  const Dataset results = Derived(PassAt({10, 20}), {TallyOf(loss, 0, 9, kPlainForm, {1, 2})});
  EXPECT_THAT(results["diverged"].all<std::int64_t>(), ElementsAre(0, 1));
  EXPECT_THAT(results["realized_regret_mean"].all(), ElementsAre(testing::Lt(1e150), kInfinity));
  EXPECT_EQ(results["realized_regret_quantile"].at({0, 0, 0, 1, 4}), -48);
}

TEST(DerivedCells, WithoutEpochsOrTrajectoriesHaveOneEmptyEpoch) {
  const Dataset results = Derived(PassAt({20}, 0), {TallyOf(OwnIndex, 0, 3, {}), PassTally()});
  EXPECT_THAT(results["epoch_start"].all<std::int64_t>(), ElementsAre(-1, -1));
  EXPECT_THAT(results["epoch_loss_mean"].all(), Each(IsNan()));
  EXPECT_THAT(results["bellman_loss_mean"].all(), ElementsAre(2, IsNan()));
  EXPECT_THAT(results["worst_trajectory"].all<std::int64_t>(), ElementsAre(2, -1));
}

TEST(DerivedCells, KeepTheirOrderWhenThreadsShareTheWork) {
  Tallies block;
  for (int d = 0; d < 150; ++d) {
    block.push_back(TallyOf([=](int i) { return d + i; }, 0, 3, kPlainForm, {1, 2}));
  }
  const Dataset results = tbb::task_arena(2).execute([&] {
    BlockTallies sum(block.size());
    BlockTallies other = sum;
    other.whole = block;
    sum.Merge(other);
    return Derived(PassAt({10, 20}), sum.whole);
  });
  for (std::size_t d = 0; d < 150; ++d) {
    EXPECT_EQ(results["bellman_loss_mean"].at({0, 0, d, 1}), 2 * (d + 1));
    EXPECT_NEAR(results["log_slope"].at({0, 0, d}), (d + 1) / std::log(2), 1e-9);
  }
  EXPECT_THAT(results["difference_mean"].all(), Each(0));
  EXPECT_THAT(results["worst_case_direction"].all<std::int64_t>(), ElementsAre(149, 149));
}

TEST(DerivedCells, LeaveOutTheirEpochsIfHorizonsAndEpochsAreBothMany) {
  const auto size_of_axis = [](int horizons, int epochs) {
    const PassFacts pass = PassAt(std::vector<std::int64_t>(horizons, 10 * epochs), epochs);
    return Derived(pass, {PassTally()}).Size("epoch");
  };
  EXPECT_EQ(size_of_axis(256, 256), 256);
  EXPECT_EQ(size_of_axis(257, 256), 1);
  EXPECT_EQ(size_of_axis(2000, 64), 64);
}

TEST(Means, AreInfiniteIfOneValueIsWhereverItFalls) {
  for (const int unstable : {0, 5, 16, 39}) {
    const auto cost = [=](int i) { return i == unstable ? kInfinity : i; };
    const Dataset results = Derived(PassAt({20}), {TallyOf(cost, 0, 40)});
    EXPECT_THAT(results["excess_cost_mean"].all(), ElementsAre(kInfinity));
    EXPECT_THAT(results["excess_cost_stderr"].all(), ElementsAre(IsNan()));
    EXPECT_NEAR(results["excess_cost_quantile"].at({0, 0, 0, 0, 4}), 20, 1);
  }
}

TEST(RecordedValues, HaveAMeanOnlyWhereEveryTrajectoryHasThem) {
  const auto tally = [](int first, int end) {
    return TallyOf(OwnIndex, first, end, kPlainForm, {1, 2});
  };
  PassTally late = tally(0, 16);
  late.recorded.at("loss").front() = {};
  late.Merge(tally(16, 21));
  PassTally silent = tally(0, 21);
  silent.recorded.clear();
  const Dataset results = Derived(PassAt({10, 20}), {silent, late});
  EXPECT_THAT(results["recorded_loss_mean"].all(), ElementsAre(IsNan(), IsNan(), IsNan(), 10));
  EXPECT_DOUBLE_EQ(results["recorded_loss_stderr"].all().back(), std::sqrt(22.0 / 12));
}

TEST(KeptValues, AreInTheOrderOfTheTrajectoriesHoweverEachCellGotThem) {
  PassTally backwards = TallyOf(OwnIndex, 16, 20);
  backwards.Merge(TallyOf(OwnIndex, 0, 16));
  const Dataset results = Derived(PassAt({20}), {TallyOf(OwnIndex, 0, 20), backwards});
  for (int k = 0; k < 40; ++k) {
    EXPECT_EQ(results["bellman_loss"].all().at(k), 2 * (k % 20));
    EXPECT_EQ(results["realized_regret"].all().at(k), 2 * (k % 20) - 50);
  }
}

TEST(RealizedRegrets, CanBeNegative) {
  const Dataset results = Derived(PassAt({20}), {TallyOf(OwnIndex, 0, 101)});
  EXPECT_DOUBLE_EQ(results["realized_regret_mean"].all()[0], 50);
  for (std::size_t q = 0; q < results.Size("quantile"); ++q) {
    EXPECT_NEAR(results["realized_regret_quantile"].all()[q],
                200 * results["quantile"].all()[q] - 50, 1);
  }
}

TEST(RealizedRegrets, NeedEveryStepUnlessTheCellIsExact) {
  const Tallies tallies{TallyOf([](int) { return 4; }, 0, 1)};
  PassFacts pass = PassAt({20});
  pass.cells[0].leapt = true;
  EXPECT_THAT(Derived(pass, tallies)["realized_regret_mean"].all(), Each(IsNan()));
  EXPECT_THAT(Derived(pass, tallies)["realized_regret_quantile"].all(), Each(IsNan()));
  pass.cells[0].leapt = false;
  pass.conditional = true;
  EXPECT_THAT(Derived(pass, tallies)["realized_regret_mean"].all(), Each(IsNan()));
  pass.exact = true;
  const Dataset exact = Derived(pass, tallies);
  EXPECT_THAT(exact["realized_regret_mean"].all(), ElementsAre(8 + 3 - 1));
  EXPECT_THAT(exact["realized_regret_stderr"].all(), ElementsAre(0));
  EXPECT_THAT(exact["worst_trajectory"].all<std::int64_t>(), ElementsAre(-1));
}

std::pair<double, std::int64_t> WorstCaseOf(const Tallies& directions) {
  const Dataset results = Derived(PassAt({20}), directions);
  return {results["worst_case_mean"].all().at(0),
          results["worst_case_direction"].all<std::int64_t>().at(0)};
}

TEST(WorstCases, AreChosenOnOneHalfAndMeasuredOnTheOther) {
  const PassTally even = TallyOf([](int i) { return i % 2 == 0 ? 5 : 1; }, 0, 128);
  const PassTally odd = TallyOf([](int i) { return i % 2 == 0 ? 2 : 6; }, 0, 128);
  EXPECT_THAT(WorstCaseOf({even, odd}), testing::Pair(3, 1));
  EXPECT_THAT(WorstCaseOf({even, TallyOf(OwnIndex, 0, 128), odd}), testing::Pair(127, 1));
}

TEST(WorstCases, OfASingleTrajectoryAreItsLargestLoss) {
  const auto constant = [](double loss) { return TallyOf([=](int) { return loss; }, 0, 1); };
  EXPECT_THAT(WorstCaseOf({constant(1), constant(3), constant(2)}), testing::Pair(6, 1));
}

}  // namespace
}  // namespace regretta
