// Tallies: adding, merging, flattening, and the worst case that is derived from them.
#include "engine/stats/tally.h"

#include <gmock/gmock.h>

#include <functional>
#include <stdexcept>

#include "engine/stats/comparisons.h"

namespace regretta {
namespace {

using kernels::kLanes;
using LossOfIndex = std::function<double(int)>;

constexpr TallyForm kPlainForm{.epochs = 2, .quantiles = true, .keeps = true};

// Trajectory i loses loss(i) in each of `depth` epochs, and ends with a value of 1.
CellTally TallyOf(const LossOfIndex& loss, int first, int end, const TallyForm& form = kPlainForm,
                  int depth = 2) {
  CellTally tally;
  for (; first < end; first += kLanes) {
    kernels::Outcome outcome{};
    kernels::EpochOutcome epoch{};
    for (int lane = 0; lane < kLanes; ++lane) epoch.loss[lane] = loss(first + lane);
    epoch.gain_error = epoch.loss;
    outcome.epochs.assign(depth, epoch);
    outcome.end_value.fill(1);
    outcome.riccati_failures.fill(1);
    outcome.unstable_epochs.fill(2);
    tally.Add(form, outcome, first, std::min(kLanes, end - first));
  }
  return tally;
}

double OwnIndex(int i) { return i; }

TEST(CellTallies, MergeIntoThatOfAllTheirTrajectories) {
  CellTally merged = TallyOf(OwnIndex, 0, 48);
  merged.Merge(TallyOf(OwnIndex, 48, 101));
  const CellTally whole = TallyOf(OwnIndex, 0, 101);
  EXPECT_THAT(Flatten({merged}), testing::Pointwise(testing::DoubleEq(), Flatten({whole})));
  EXPECT_EQ(merged.trajectories, 101);
  EXPECT_EQ(merged.riccati_failures, 101);
  EXPECT_EQ(merged.unstable_epochs, 202);
  EXPECT_DOUBLE_EQ(merged.Loss().value, 100);
  EXPECT_DOUBLE_EQ(merged.LossLessEnd().value, 99);
}

TEST(CellTallies, CountALossThatIsHugeOrNaNAsDivergedButNotInASpareLane) {
  for (const double bad : {0.6e150, kInfinity, kNaN}) {
    const LossOfIndex loss = [=](int i) { return i == 20 ? bad : 0.4e150; };
    const CellTally tally = TallyOf(loss, 0, 21);
    EXPECT_EQ(tally.diverged, 1);
    EXPECT_EQ(tally.Loss().value, kInfinity);
    EXPECT_EQ(tally.kept.back(), kInfinity);
    EXPECT_EQ(TallyOf(loss, 0, 20).Loss().value, 0.8e150);
  }
}

TEST(CellTallies, AddUpTheMeansOfThinnedEpochs) {
  constexpr TallyForm kThinned{.epochs = 2, .thinned = true};
  CellTally tally = TallyOf(OwnIndex, 0, 64, kThinned);
  tally.Merge(TallyOf(OwnIndex, 64, 256, kThinned, 1));
  EXPECT_DOUBLE_EQ(tally.Loss().value, 127.5 + 31.5);
  EXPECT_DOUBLE_EQ(tally.LossLessEnd().value, 127.5 + 31.5 - 1);
  // Each epoch's batch means are 0, ..., 63 plus a constant, so their errors add.
  EXPECT_NEAR(tally.Loss().error, 2 * std::sqrt(65.0 / 12), 1e-12);
}

TEST(FlatTallies, ComeBackAsTheyWere) {
  const Tallies tallies{TallyOf(OwnIndex, 0, 70), CellTally(), TallyOf(OwnIndex, 16, 19)};
  const Tallies back = Unflatten(Flatten(tallies));
  ASSERT_EQ(back.size(), 3);
  EXPECT_EQ(Flatten(back), Flatten(tallies));
  EXPECT_EQ(back[0].Loss().error, tallies[0].Loss().error);
  EXPECT_EQ(back[0].LossLessEnd().value, tallies[0].LossLessEnd().value);
  EXPECT_EQ(back[0].epochs[1].gain_error.squares, tallies[0].epochs[1].gain_error.squares);
  EXPECT_EQ(back[0].terms[0].sum, tallies[0].terms[0].sum);
  EXPECT_EQ(back[0].histogram.Occupied(), tallies[0].histogram.Occupied());
  EXPECT_EQ(back[2].kept, tallies[2].kept);
}

TEST(FlatTallies, AreRefusedIfCutShortOrPadded) {
  std::vector<double> numbers = Flatten({TallyOf(OwnIndex, 0, 3)});
  for (std::size_t size = 0; size < numbers.size(); ++size) {
    EXPECT_THROW(std::ignore = Unflatten(std::span(numbers).first(size)), std::out_of_range);
  }
  numbers.push_back(0);
  EXPECT_THROW(std::ignore = Unflatten(numbers), std::out_of_range);
}

// Of one policy at one horizon, with a tally for each direction.
std::pair<double, std::int64_t> WorstCaseOf(const Tallies& tallies) {
  const std::vector<std::int64_t> zeros(tallies.size());
  Dataset results;
  results.Set("policy", std::vector<std::string>{"only"});
  results.Set("radius", std::vector{1.0});
  results.Set("direction", zeros);
  results.Set("horizon", std::vector<std::int64_t>{10});
  results.Set("exact", zeros);
  results.Set("average_cost", std::vector(tallies.size(), 1.0));
  Columns columns;
  DeriveComparisons(tallies, results, columns);
  return {columns.Of("worst_case_mean").at(0),
          columns.Of<std::int64_t>("worst_case_direction").at(0)};
}

TEST(WorstCases, AreChosenOnOneHalfAndMeasuredOnTheOther) {
  const CellTally even = TallyOf([](int i) { return i % 2 == 0 ? 5 : 1; }, 0, 128);
  const CellTally odd = TallyOf([](int i) { return i % 2 == 0 ? 2 : 6; }, 0, 128);
  EXPECT_THAT(WorstCaseOf({even, odd}), testing::Pair(3, 1));
  EXPECT_THAT(WorstCaseOf({even, TallyOf(OwnIndex, 0, 128), odd}), testing::Pair(127, 1));
}

TEST(WorstCases, OfASingleTrajectoryAreItsLargestLoss) {
  const auto constant = [](double loss) { return TallyOf([=](int) { return loss; }, 0, 1); };
  EXPECT_THAT(WorstCaseOf({constant(1), constant(3), constant(2)}), testing::Pair(6, 1));
}

}  // namespace
}  // namespace regretta
