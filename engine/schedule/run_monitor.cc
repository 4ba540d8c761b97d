#include "engine/schedule/run_monitor.h"

#include <fmt/format.h>
#include <oneapi/tbb/task_arena.h>

#include <system_error>

namespace regretta {

RunMonitor::RunMonitor(const StopRule& rule, Tick tick) : stopped_(rule.Met()) {
  try {
    thread_ = std::thread(&RunMonitor::Watch, this, rule, std::move(tick));
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("The thread that watches the run could not be started ({}). Ask for fewer "
                    "threads.",
                    error.code().message()));
  }
}

RunMonitor::~RunMonitor() { Close(); }

void RunMonitor::Fail() {
  std::call_once(first_failure_, [&] { failure_ = std::current_exception(); });
  Stop();
}

void RunMonitor::AddWork(double amount) {
  const auto thread = static_cast<unsigned>(tbb::this_task_arena::current_thread_index());
  std::atomic<double>& work = counters_[thread % counters_.size()].work;
  double before = work;
  while (!work.compare_exchange_weak(before, before + amount)) {
  }
}

std::exception_ptr RunMonitor::Close() {
  if (thread_.joinable()) {
    {
      const std::scoped_lock lock(mutex_);
      closed_ = true;
    }
    closing_.notify_one();
    thread_.join();
  }
  return failure_;
}

bool RunMonitor::ClosedWithin(Seconds time) {
  std::unique_lock lock(mutex_);
  return closing_.wait_for(lock, time, [&] { return closed_; });
}

void RunMonitor::Watch(const StopRule& rule, const Tick& tick) {
  constexpr int kChecksPerTick = 4;
  try {
    for (int checks = 1; !ClosedWithin(kProgressInterval / kChecksPerTick); ++checks) {
      if (rule.Met()) Stop();
      if (!tick || stopped() || checks % kChecksPerTick != 0) continue;
      double work = 0;
      for (const Counter& counter : counters_) work += counter.work;
      tick(work);
    }
  } catch (...) {
    Fail();
  }
}

}  // namespace regretta
