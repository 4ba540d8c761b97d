#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <thread>

#include "engine/api/run.h"
#include "engine/store/checkpoint.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

class HoldsGain final : public CustomPolicy {
 public:
  explicit HoldsGain(double gain) : gain_(gain) {}

  Action Start() override { return {Matrix::Constant(1, 2, gain_), 0, {}}; }
  Action Update(const Observation& /*observation*/) override { return Start(); }

 private:
  double gain_;
};

Study StudyHolding(double gain, int trajectories) {
  Study study = With(Paper(), "kind='nominal'", {8}, trajectories);
  study.policies[0].kind = "custom";
  study.policies[0].custom = [=](std::uint64_t /*seed*/) {
    return std::make_unique<HoldsGain>(gain);
  };
  return study;
}

class Checkpoints : public testing::Test {
 protected:
  Checkpoints() { create_directory(folder_); }
  ~Checkpoints() override { remove_all(folder_); }

  [[nodiscard]] RunOptions Saving(const std::string& name) const {
    RunOptions options;
    options.output = folder_ / name;
    options.threads = 1;
    return options;
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("checkpoints-" + std::to_string(getpid()));
};

// The last trajectories stand in for a block that takes hours: they wait until the file appears.
TEST_F(Checkpoints, DoNotWaitForTheNextBlockToEnd) {
  constexpr int kTrajectories = 1 << 16;
  constexpr int kMostWaits = 6000;
  RunOptions options = Saving("out.h5");
  options.checkpoint_every = std::chrono::milliseconds(300);
  Study study = StudyHolding(0, kTrajectories);
  int spawned = 0;
  std::int64_t saved = 0;
  study.policies[0].custom = [&](std::uint64_t /*seed*/) {
    if (++spawned == kTrajectories) {
      for (int wait = 0; wait < kMostWaits && !exists(options.output); ++wait) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
      saved = ReadResults(options.output)["trajectories"].Largest();
    }
    return std::make_unique<HoldsGain>(0);
  };
  regretta::Run(study, options);
  EXPECT_GT(saved, 0);
}

TEST_F(Checkpoints, OfACustomPolicyResumeWhileItBehavesAsBefore) {
  RunOptions options = Saving("out.h5");
  regretta::Run(StudyHolding(0.1, 40), options);
  EXPECT_EQ(regretta::Run(StudyHolding(0.1, 100), options)["bellman_loss_mean"].all(),
            regretta::Run(StudyHolding(0.1, 100))["bellman_loss_mean"].all());

  for (const int trajectories : {100, 200}) {
    EXPECT_THAT([&] { regretta::Run(StudyHolding(0.101, trajectories), options); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("no longer gives")));
  }
  options.replace = true;
  EXPECT_EQ(regretta::Run(StudyHolding(0.101, 40), options)["bellman_loss_mean"].all(),
            regretta::Run(StudyHolding(0.101, 40))["bellman_loss_mean"].all());
}

TEST_F(Checkpoints, OfACustomPolicyDoNotResumeUnderAnotherFingerprint) {
  Study study = StudyHolding(0.1, 40);
  regretta::Run(study, Saving("out.h5"));
  study.policies[0].fingerprint.digest = "version 2";
  EXPECT_THAT([&] { regretta::Run(study, Saving("out.h5")); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("differs in its code")));
}

TEST(FirstLosses, MayDifferInAFewTrajectoriesOnlyWhereTheDrawsAreRoundedDifferently) {
  const auto agree = [](const char* target, double one, double others) {
    Checkpoint a;
    a.facts.passes.emplace_back().cells.emplace_back();
    Checkpoint b = a;
    a.contributors.simd_targets = {"avx2"};
    b.contributors.simd_targets = {target};
    std::vector<double> losses(16, others);
    losses[0] = one;
    return SameLosses(a, std::vector(16, 1.0), b, losses);
  };
  EXPECT_TRUE(agree("scalar", 2, 1 + 1e-7));
  EXPECT_FALSE(agree("scalar", 2, 1));
  EXPECT_FALSE(agree("scalar", 1, 1.001));
  EXPECT_FALSE(agree("neon", 2, 1 + 1e-7));
}

TEST_F(Checkpoints, MayBeSavedAndReadOnSeveralThreadsAtOnce) {
  const auto extend = [&](const std::string& name) {
    for (const int trajectories : {16, 32, 48}) {
      regretta::Run(StudyHolding(0.1, trajectories), Saving(name));
    }
    return ReadResults(Saving(name).output)["bellman_loss_mean"].all();
  };
  std::future<std::vector<double>> other = std::async(std::launch::async, extend, "other.h5");
  const std::vector<double> own = extend("own.h5");
  EXPECT_EQ(own, other.get());
}

}  // namespace
}  // namespace regretta::examples
