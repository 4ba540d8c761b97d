#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "engine/api/run.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

class HoldsZero final : public CustomPolicy {
 public:
  Action Start() override { return {Matrix::Zero(1, 2), 0, {}}; }
  Action Update(const Observation& /*observation*/) override { return Start(); }
};

// The last trajectory stands in for a block that takes hours: it waits until the file appears.
TEST(Checkpoints, DoNotWaitForTheNextBlockToEnd) {
  constexpr int kTrajectories = 4096;
  constexpr int kMostWaits = 6000;
  RunOptions options;
  options.output =
      std::filesystem::temp_directory_path() / ("waiting-" + std::to_string(getpid()) + ".h5");
  options.threads = 1;
  options.checkpoint_every = std::chrono::milliseconds(300);

  Study study = With(Paper(), "kind='nominal'", {8}, kTrajectories);
  int spawned = 0;
  std::int64_t saved = 0;
  study.policies[0].kind = "custom";
  study.policies[0].custom = [&](std::uint64_t /*seed*/) {
    if (++spawned == kTrajectories) {
      for (int wait = 0; wait < kMostWaits && !exists(options.output); ++wait) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
      saved = ReadResults(options.output)["trajectories"].Largest();
    }
    return std::make_unique<HoldsZero>();
  };
  regretta::Run(study, options);
  remove(options.output);
  EXPECT_GT(saved, 0);
}

}  // namespace
}  // namespace regretta::examples
