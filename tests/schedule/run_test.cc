// How a run behaves inside another program.
#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <unistd.h>

#include <latch>
#include <set>

#include "engine/schedule/run_monitor.h"
#include "engine/schedule/threads.h"
#include "tests/report/scalar_study.h"

namespace regretta {
namespace {

namespace fs = std::filesystem;

std::size_t HostParallelism() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

TEST(Threads, AreAsManyAsAskedForWhateverTheCores) {
  for (const int count : {1, DefaultThreads() + 3}) {
    std::latch all_at_once(count);
    std::mutex mutex;
    std::set<std::thread::id> seen;
    RunOnThreads(count, [&] {
      const auto task = [&](int /*index*/) {
        all_at_once.arrive_and_wait();
        const std::scoped_lock lock(mutex);
        seen.insert(std::this_thread::get_id());
      };
      tbb::parallel_for(0, count, task, tbb::simple_partitioner());
      EXPECT_EQ(tbb::this_task_arena::max_concurrency(), count);
    });
    EXPECT_EQ(seen.size(), count);
  }
}

struct OwnError {
  std::int64_t first;
};

class Idle final : public StepPolicy {
 public:
  void Act(std::int64_t /*t*/, std::span<const double> /*x*/, std::span<double> u) override {
    std::fill(u.begin(), u.end(), 0);
  }
};

class Runs : public testing::Test {
 protected:
  Runs() {
    options.threads = 1;
    options.output = fs::path(testing::TempDir()) / ("run-" + std::to_string(getpid()) + ".h5");
  }
  ~Runs() override { fs::remove(options.output); }

  void UseIdlePolicy(const std::function<void(const Batch&)>& on_batch) {
    study.policies[0].kind = "custom";
    study.policies[0].step_policy = [on_batch](const Batch& batch) {
      on_batch(batch);
      return std::make_unique<Idle>();
    };
  }

  Study study = examples::ScalarStudy("theta = [0.02]", "horizons = [8]", "{kind = 'fce'}");
  RunOptions options;
};

TEST_F(Runs, LeaveTheHostsParallelismAlone) {
  const std::size_t before = HostParallelism();
  std::size_t during = 0;
  UseIdlePolicy([&](const Batch&) { during = HostParallelism(); });
  regretta::Run(study, options);
  EXPECT_EQ(during, before);
}

TEST_F(Runs, StartNoMoreThreadsThanTheMachineCanBear) {
  std::atomic<int> threads = 0;
  UseIdlePolicy([&](const Batch&) { threads = tbb::this_task_arena::max_concurrency(); });
  options.threads = kMaxThreads;
  regretta::Run(study, options);
  EXPECT_EQ(threads, std::max(64, 4 * DefaultThreads()));
}

TEST_F(Runs, RefuseOptionsOutOfRange) {
  const auto expect_refused = [&](auto change) {
    RunOptions changed = options;
    change(changed);
    EXPECT_THROW(regretta::Run(study, changed), InputError);
  };
  expect_refused([](RunOptions& o) { o.threads = 1'000'000; });
  expect_refused([](RunOptions& o) { o.threads = -1; });
  expect_refused([](RunOptions& o) { o.time_limit = Seconds(std::nan("")); });
  expect_refused([](RunOptions& o) { o.checkpoint_every = Seconds(-1); });
}

TEST_F(Runs, SaveFinishedBlocksBeforeAPolicysExceptionComesOut) {
  UseIdlePolicy([](const Batch& batch) {
    if (batch.first > 5000) throw OwnError{batch.first};
  });
  try {
    regretta::Run(study, options);
    FAIL();
  } catch (const OwnError& error) {
    const Dataset saved = ReadResults(options.output);
    EXPECT_EQ(saved["trajectories"].Largest(), error.first);
    EXPECT_EQ(saved.Get<std::int64_t>("complete"), 0);
  }
}

TEST_F(Runs, WriteNothingIfAPolicyFailsAtOnce) {
  UseIdlePolicy([](const Batch&) { throw OwnError{}; });
  EXPECT_THROW(regretta::Run(study, options), OwnError);
  EXPECT_FALSE(fs::exists(options.output));
}

TEST_F(Runs, WriteNothingIfStoppedWhilePlanning) {
  std::vector<std::string> stages;
  std::atomic<bool> interrupt = false;
  options.interrupt = &interrupt;
  options.on_progress = [&](const Progress& progress) {
    stages.push_back(progress.stage);
    interrupt = true;
  };
  const auto slow_load = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(510));
    return Check(study);
  };
  const Dataset results = regretta::Run(slow_load, options);
  EXPECT_EQ(results.Get<std::int64_t>("complete"), 0);
  EXPECT_TRUE(results.variables.empty());
  EXPECT_FALSE(fs::exists(options.output));
  ASSERT_EQ(stages.size(), 1);
  EXPECT_NE(stages[0], "");
}

TEST_F(Runs, PassWarningsAboutResultsToTheCaller) {
  study.sampling.relative_stderr = 1e-5;
  std::vector<std::string> warnings;
  options.on_warning = [&](const std::string& warning) { warnings.push_back(warning); };
  const Dataset results = regretta::Run(study, options);
  EXPECT_EQ(std::count(warnings.begin(), warnings.end(), results.Get("result_warnings")), 1);
}

}  // namespace
}  // namespace regretta
