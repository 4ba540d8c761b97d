// Tallies: adding, merging and storing.
#include "engine/stats/tally.h"

#include <gmock/gmock.h>

#include <stdexcept>

#include "engine/stats/named_lists.h"
#include "engine/stats/serial.h"
#include "tests/stats/outcomes.h"

namespace regretta {
namespace {

TEST(PassTallies, MergeIntoThatOfAllTheirTrajectories) {
  PassTally merged = TallyOf(OwnIndex, 0, 48, kPlainForm, {0.5, 2});
  merged.Merge(TallyOf(OwnIndex, 48, 301, kPlainForm, {0.5, 2}));
  const PassTally whole = TallyOf(OwnIndex, 0, 301, kPlainForm, {0.5, 2});
  EXPECT_THAT(Flatten({merged}), testing::Pointwise(testing::DoubleEq(), Flatten({whole})));
  const CellTally& last = merged.cells.at(1);
  EXPECT_EQ(last.trajectories, 301);
  EXPECT_EQ(last.totals["riccati_failures"], 301);
  EXPECT_EQ(last.totals["unstable_epochs"], 602);
  EXPECT_DOUBLE_EQ(last.Loss().value, 300);
  EXPECT_DOUBLE_EQ(last.LossLessEnd().value, 299);
  EXPECT_DOUBLE_EQ(merged.cells[0].Loss().value, 75);
}

TEST(PassTallies, CountALossThatIsHugeOrNaNAsDivergedButNotInASpareLane) {
  for (const double bad : {0.6e150, kInfinity, kNaN}) {
    const LossOfIndex loss = [=](int i) { return i == 20 ? bad : 0.4e150; };
    const CellTally tally = TallyOf(loss, 0, 21).cells.at(0);
    EXPECT_EQ(tally.diverged, 1);
    EXPECT_EQ(tally.Loss().value, kInfinity);
    EXPECT_EQ(tally.kept["bellman_loss"].back(), kInfinity);
    EXPECT_EQ(tally.worst.index, 20);
    EXPECT_EQ(TallyOf(loss, 0, 20).cells.at(0).Loss().value, 0.8e150);
  }
}

TEST(PassTallies, GiveTheFirstOfTheWorstTrajectoriesInAnyOrderOfMerging) {
  const LossOfIndex loss = [](int i) { return i % 10; };
  PassTally backwards = TallyOf(loss, 32, 64);
  backwards.Merge(TallyOf(loss, 0, 32));
  EXPECT_EQ(backwards.cells.at(0).worst.index, 9);
  EXPECT_EQ(TallyOf(loss, 0, 64).cells.at(0).worst.index, 9);
}

TEST(PassTallies, AddUpTheMeansOfThinnedEpochs) {
  constexpr TallyForm kThinned{.epochs = 2, .thinned = true};
  PassTally pass = TallyOf(OwnIndex, 0, 64, kThinned);
  pass.Merge(TallyOf(OwnIndex, 64, 256, kThinned, {1}));
  const CellTally& tally = pass.cells.at(0);
  EXPECT_DOUBLE_EQ(tally.Loss().value, 127.5 + 31.5);
  EXPECT_DOUBLE_EQ(tally.LossLessEnd().value, 127.5 + 31.5 - 1);
  // Each epoch's fold means are 0, ..., 63 plus a constant, so their errors add.
  EXPECT_NEAR(tally.Loss().error, 2 * std::sqrt(65.0 / 12), 1e-12);
  EXPECT_EQ(tally.moments["updates"].mean, 1);
  EXPECT_EQ(tally.worst.index, -1);
}

TEST(PassTallies, GainTheRecordedNamesOfThoseThatAreMergedIn) {
  PassTally merged = TallyOf(OwnIndex, 0, 16);
  PassTally other = TallyOf(OwnIndex, 16, 32);
  other.recorded["λ"] = {{16, 7, 0}};
  merged.Merge(other);
  EXPECT_EQ(merged.recorded.at("loss").at(0).mean, 15.5);
  EXPECT_EQ(Unflatten(Flatten({merged})).at(0).recorded.at("λ").at(0).mean, 7);
}

// Notes the horizons that it is given, with their losses.
struct Log final : kernels::Collector {
  void AddReading(kernels::UsedLanes used, std::size_t horizon,
                  const kernels::Reading& reading) override {
    const auto& losses = reading["bellman_loss"];
    given.emplace_back(horizon, std::vector(losses.begin(), losses.begin() + used.lanes));
    last = reading;
  }

  std::vector<std::pair<std::size_t, std::vector<double>>> given;
  kernels::Reading last;
};

TEST(Outcomes, HandOverAHorizonAsSoonAsEveryUsedLaneHasPassedIt) {
  using testing::ElementsAre;
  using testing::Pair;
  Log log;
  kernels::Outcome outcome(log, {32, 3});
  kernels::Reading reading;
  const auto pass = [&](kernels::LaneSet lanes, std::size_t horizon, double loss) {
    reading["bellman_loss"].fill(loss);
    outcome.Add(lanes, horizon, reading);
  };
  pass(0b101, 0, 1);
  pass(0b001, 1, 2);
  EXPECT_THAT(log.given, testing::IsEmpty());
  reading.Recorded("late").fill(9);
  pass(0b010, 0, 3);
  pass(0b1000, 0, 4);  // a spare lane
  EXPECT_THAT(log.given, ElementsAre(Pair(0, ElementsAre(1, 3, 1))));
  const auto& late = log.last.Recorded("late");
  EXPECT_THAT(std::vector(late.begin(), late.begin() + 3),
              ElementsAre(testing::IsNan(), 9, testing::IsNan()));
  pass(0b110, 1, 5);
  EXPECT_THAT(log.given, ElementsAre(testing::_, Pair(1, ElementsAre(2, 5, 5))));
}

TEST(Outcomes, DoNotWaitForALaneThatIsThousandsOfHorizonsBehind) {
  constexpr std::size_t kHorizons = 3000;
  PassTally tally;
  TallyCollector collector({.horizons = kHorizons, .realized = true, .keeps = true}, tally);
  kernels::Outcome outcome(collector, {48, 2});
  kernels::Reading reading;
  reading["bellman_loss"][0] = 3;
  reading["bellman_loss"][1] = 5;
  for (std::size_t h = 0; h < kHorizons; ++h) outcome.Add(0b10, h, reading);
  EXPECT_EQ(tally.cells.front().trajectories, 0);
  EXPECT_THAT(tally.cells.back().kept["bellman_loss"], testing::ElementsAre(49, 5));
  for (std::size_t h = 0; h < kHorizons; ++h) outcome.Add(0b01, h, reading);
  for (const CellTally& cell : tally.cells) {
    ASSERT_EQ(cell.trajectories, 2);
    ASSERT_EQ(cell.Loss().value, 4);
    ASSERT_EQ(cell.terms.at(0).sum[49], 5);
  }
}

Tallies MixedTallies() {
  return {TallyOf(OwnIndex, 0, 270, kPlainForm, {0.5, 2}), PassTally(), TallyOf(OwnIndex, 16, 19)};
}

TEST(FlatTallies, KeepTheOrderOfManyPasses) {
  Tallies tallies;
  for (int p = 0; p < 1100; ++p) tallies.push_back(TallyOf([=](int) { return p; }, 0, 1));
  const Tallies back = Unflatten(Flatten(tallies));
  for (int p = 0; p < 1100; ++p) ASSERT_EQ(back.at(p).cells.at(0).Loss().value, 2 * p);
}

TEST(TalliesOfBlocks, HaveTheSameBitsWhetherTheyAreMovedOrCopied) {
  BlockTallies moved(3);
  Tallies copied(3);
  for (const bool partial : {false, false, true}) {
    Tallies block = MixedTallies();
    for (std::size_t p = 0; p < block.size(); ++p) copied[p].Merge(block[p]);
    moved.Add(block, std::array{0, 1, 2}, partial);
    EXPECT_EQ(block.size(), 3);
  }
  moved.JoinTail();
  EXPECT_EQ(Flatten(moved.whole), Flatten(copied));
  EXPECT_EQ(Flatten(moved.tail), Flatten(Tallies(3)));
}

TEST(FlatTallies, ComeBackAsTheyWere) {
  const Tallies tallies = MixedTallies();
  const Tallies back = Unflatten(Flatten(tallies));
  ASSERT_EQ(back.size(), 3);
  EXPECT_EQ(Flatten(back), Flatten(tallies));
  const CellTally& cell = tallies[0].cells[1];
  EXPECT_EQ(back[0].cells.at(1).Loss().error, cell.Loss().error);
  EXPECT_EQ(back[0].cells.at(1).terms.at(0).sum, cell.terms[0].sum);
  EXPECT_EQ(back[0].cells.at(1).histograms["bellman_loss"].ToList(),
            cell.histograms["bellman_loss"].ToList());
  EXPECT_EQ(back[0].epochs.at(1).gain_error.squares, tallies[0].epochs[1].gain_error.squares);
  EXPECT_EQ(back[2].cells.at(0).kept.entries, tallies[2].cells[0].kept.entries);
  EXPECT_DOUBLE_EQ(back[0].recorded.at("loss").at(1).mean, 134.5);
}

TEST(FlatTallies, AreRefusedIfCutShortOrPadded) {
  std::vector<double> numbers = Flatten({TallyOf(OwnIndex, 0, 3)});
  for (std::size_t size = 0; size < numbers.size(); ++size) {
    EXPECT_THROW(std::ignore = Unflatten(std::span(numbers).first(size)), std::out_of_range);
  }
  numbers.push_back(0);
  EXPECT_THROW(std::ignore = Unflatten(numbers), std::out_of_range);
}

TEST(StoredTallies, ComeBackWithTheirFactsAndTheirTail) {
  const PlanFacts facts{1, 2, 3, {{true, false, {0, 8}, {{10, true, 1.5, 2.5, -3.5}}}, {}}};
  BlockTallies tallies;
  tallies.whole = MixedTallies();
  tallies.tail = {TallyOf(OwnIndex, 0, 5)};
  PlanFacts read_facts;
  BlockTallies read;
  const auto absent = ReadLists(ListsOf(BytesOf(ListsOf(facts, tallies))), read_facts, read);
  EXPECT_EQ(read_facts, facts);
  const auto& [whole, tail] = read;
  EXPECT_EQ(Flatten(whole), Flatten(MixedTallies()));
  EXPECT_EQ(Flatten(tail), Flatten({TallyOf(OwnIndex, 0, 5)}));
  EXPECT_THAT(absent, testing::IsEmpty());
}

TEST(StoredTallies, KeepEveryBitAndGiveASmallCountOneByte) {
  const std::vector<double> numbers{0, -0.0, 127, 128, -127, -128, 0.5, 1e300, -kInfinity, kNaN};
  const std::vector<double> back = serial::Unpacked(serial::Packed(numbers));
  EXPECT_TRUE(
      std::ranges::equal(std::as_bytes(std::span(back)), std::as_bytes(std::span(numbers))));
  EXPECT_EQ(serial::Packed(std::array{0.0, 127.0, -127.0}).size(), 3);
}

TEST(StoredTallies, AreRefusedIfCutShort) {
  const std::string bytes = BytesOf({{"name", std::string(200, 'x')}});
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_THROW(std::ignore = ListsOf(bytes.substr(0, size)), std::out_of_range) << size;
  }
}

TEST(StoredTallies, MayLackANameOrHaveAnUnknownOne) {
  BlockTallies tallies;
  tallies.whole = MixedTallies();
  PlanFacts facts;
  NamedLists lists = ListsOf(facts, tallies);
  lists["from_a_later_version"] = "abc";
  lists.erase("updates");
  BlockTallies read;
  const auto absent = ReadLists(lists, facts, read);
  const CellTally cell = read.whole.at(0).cells.at(1);
  EXPECT_THAT(absent, testing::ElementsAre("updates"));
  EXPECT_EQ(cell.moments["updates"].count, 0);
  EXPECT_DOUBLE_EQ(cell.moments["final_gain_error"].mean, 134.5);
}

}  // namespace
}  // namespace regretta
