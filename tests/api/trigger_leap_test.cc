// Leaping under the determinant trigger.
#include <gmock/gmock.h>

#include "engine/api/trace.h"
#include "tests/api/results.h"

namespace regretta::examples {
namespace {

constexpr std::int64_t kFarHorizon = std::int64_t{1} << 40;

Study Leaping(Study study, std::int64_t leap_after = 1024) {
  study.sampling.leap_after = leap_after;
  return study;
}

// Holds one action, and keeps the data of every epoch.
class Listener final : public CustomPolicy {
 public:
  Listener(Action action, std::vector<Observation>& epochs)
      : action_(std::move(action)), epochs_(epochs) {}

  Action Start() override { return action_; }
  Action Update(const Observation& seen) override {
    epochs_.push_back(seen);
    return action_;
  }

 private:
  Action action_;
  std::vector<Observation>& epochs_;
};

// The paper's plant under the gain 0, with those keys of the schedule, and input noise of that
// size.
Study Listening(const std::string& keys, std::vector<std::int64_t> horizons, double exploration,
                std::vector<Observation>& epochs) {
  Study study =
      Leaping(With(Paper(), "kind='ce', growth='determinant'" + keys, std::move(horizons)));
  study.truth = FixedAt(VectorOf({0.1, 0.05}));
  study.policies[0].kind = "custom";
  // The batch is padded, so only the first trajectory's epochs are kept.
  study.policies[0].custom = [&epochs, exploration,
                              others = std::make_shared<std::vector<Observation>>(),
                              made = std::make_shared<int>()](std::uint64_t) {
    return std::make_unique<Listener>(Action{Matrix::Zero(1, 2), exploration, {}},
                                      (*made)++ == 0 ? epochs : *others);
  };
  return study;
}

TEST(TriggerLeaps, EndEachEpochWhereTheDeterminantHasJustDoubled) {
  std::vector<Observation> epochs;
  EXPECT_EQ(TechniquesOf(Results(Listening("", {kFarHorizon}, 0.5, epochs))), "leaping");
  Matrix V = Matrix::Zero(3, 3);
  std::int64_t time = 0;
  for (const Observation& epoch : epochs) {
    const double before = SymmetricEigenvalues(V).prod();
    V += epoch.zz;
    time += epoch.steps;
    if (time < 1'000'000) continue;
    EXPECT_NEAR(SymmetricEigenvalues(V).prod() / before, 2, 1e-3) << time;
  }
  EXPECT_GT(time, kFarHorizon / 2);
}

TEST(TriggerLeaps, KeepWithinTheBoundsOnAnEpoch) {
  std::vector<Observation> epochs;
  Results(Listening(", min_epoch=100000, max_epoch=3000000", {100'000'000}, 0.5, epochs));
  ASSERT_GT(epochs.size(), 30);
  EXPECT_EQ(epochs.front().steps, 100'000);
  EXPECT_EQ(epochs.back().steps, 3'000'000);
  EXPECT_TRUE(std::ranges::is_sorted(epochs, {}, &Observation::steps));
}

// The first epoch is leapt from t = 1024 on, by when the start is forgotten.
TEST(TriggerLeaps, ReadTheExpectedLossAtAHorizonInsideAnEpoch) {
  const std::vector<std::int64_t> horizons{1024, 1025, 1100, 50'000, kFarHorizon};
  std::vector<Observation> epochs;
  Study study = Listening(", min_epoch=100000", horizons, 0, epochs);
  study.sampling.trajectories = 512;
  const Dataset leapt = Results(study);
  Study held = With(study, "kind='nominal'", horizons);
  held.system.gain = Matrix::Zero(1, 2);
  const Dataset exact = Results(held);
  const auto loss_since = [](const Dataset& results, std::size_t h) {
    return ValueOf(results, "bellman_loss_mean", h) - ValueOf(results, "bellman_loss_mean", 0);
  };
  const double tolerances[] = {0, 0.3, 1e-2, 2e-5, 1e-5};
  for (std::size_t h = 1; h < horizons.size(); ++h) {
    EXPECT_NEAR(loss_since(leapt, h) / loss_since(exact, h), 1, tolerances[h]) << horizons[h];
  }
}

TEST(TriggerLeaps, StopAtAChangeOfThePlantAndGoOnUnderTheNext) {
  const std::vector<std::int64_t> horizons{1 << 30, (1 << 30) + 100'000, kFarHorizon};
  std::vector<Observation> epochs;
  Study study = Listening("", horizons, 0, epochs);
  study.truth.changes = {{.at = (1 << 30) + 50'000, .theta = VectorOf({0.3, 0})},
                         {.at = (1 << 30) + 80'000, .theta = VectorOf({-0.3, 0.1})}};
  const Dataset leapt = Results(study);
  Study held = With(study, "kind='nominal'", horizons);
  held.system.gain = Matrix::Zero(1, 2);
  const Dataset exact = Results(held);
  for (std::size_t h = 1; h < horizons.size(); ++h) {
    const auto since_first = [h](const Dataset& results) {
      return ValueOf(results, "bellman_loss_mean", h) - ValueOf(results, "bellman_loss_mean", 0);
    };
    EXPECT_NEAR(since_first(leapt) / since_first(exact), 1, 5e-3) << horizons[h];
  }
}

TEST(TriggerLeaps, AgreeWithStepping) {
  for (const std::string keys : {"'ce'", "'ce', pool=false", "'thompson'"}) {
    Study study = With(Paper(), "growth='determinant', kind=" + keys, {1 << 16}, 6000);
    study.truth = FixedAt(VectorOf({0.1, 0.05}));
    const Estimate stepped = EstimateOf(Results(study), "bellman_loss");
    const Estimate leapt = EstimateOf(Results(Leaping(study)), "bellman_loss");
    EXPECT_NE(leapt.value, stepped.value) << keys;
    EXPECT_TRUE(Agree(leapt, stepped, 0.02)) << keys;
  }
}

// Epochs last a few thousand steps, which is too short for the first bound and for the slow loop.
TEST(TriggerLeaps, ChangeNoBitIfNoneComes) {
  for (const auto& [mu, leap_after] : {std::pair(0.1, 12'000), std::pair(0.69, 1024)}) {
    Study study = With(Paper(), "kind='ce', growth='determinant', rho_max=0.01", {16'000}, 16);
    study.truth = FixedAt(VectorOf({mu, 0}));
    EXPECT_EQ(ValueOf(Results(Leaping(study, leap_after)), "bellman_loss_mean"),
              ValueOf(Results(study), "bellman_loss_mean"));
  }
}

TEST(TriggerLeaps, CarryATrajectoryThatHasOverflowedToTheHorizon) {
  for (const std::string keys : {"", ", min_epoch=1000000"}) {
    Study study =
        With(Paper(), "kind='ce', growth='determinant', rho_max=0.01" + keys, {kFarHorizon}, 16);
    study.truth = FixedAt(VectorOf({1.5, 0}));
    EXPECT_EQ(CountOf(Results(Leaping(study)), "diverged"), 16) << keys;
  }
}

TEST(TriggerLeaps, LeaveHorizonsUpToLeapAfterToBeTraced) {
  Study study = Leaping(With(Paper(), "kind='ce', growth='determinant'", {1024, 1025}));
  const Dataset results = Results(study);
  EXPECT_EQ(CountOf(results, "leapt", 0), 0);
  EXPECT_EQ(CountOf(results, "leapt", 1), 1);
  EXPECT_EQ(Trace(study, {.horizon = 1024}).Size("time"), 1024);
  EXPECT_THAT([&] { Trace(study); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("leap_after")));
}

}  // namespace
}  // namespace regretta::examples
