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
  if (!stopped_.exchange(true)) failure_ = std::current_exception();
}

void RunMonitor::AddWork(double amount) {
  const auto thread = static_cast<unsigned>(tbb::this_task_arena::current_thread_index());
  counters_[thread % counters_.size()].work += amount;
}

std::exception_ptr RunMonitor::Close() {
  if (thread_.joinable()) {
    closing_.set_value();
    thread_.join();
  }
  return failure_;
}

void RunMonitor::Watch(const StopRule& rule, const Tick& tick) {
  constexpr int kChecksPerTick = 4;
  constexpr Seconds kBetweenChecks = kProgressInterval / kChecksPerTick;
  try {
    for (int checks = 1; closed_.wait_for(kBetweenChecks) != std::future_status::ready; ++checks) {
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
