#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <future>
#include <optional>
#include <thread>

namespace regretta {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline constexpr Seconds kProgressInterval{0.2};

// When the caller wants a run to stop.
struct StopRule {
  const std::atomic<bool>* interrupt = nullptr;
  std::optional<Seconds> time_limit;
  Clock::time_point start = Clock::now();
  Seconds grace{0};  // the rule is not met before this much time has passed

  [[nodiscard]] Seconds Elapsed() const { return Clock::now() - start; }
  [[nodiscard]] bool Met() const {
    if (Elapsed() < grace) return false;
    return (interrupt != nullptr && *interrupt) || (time_limit && Elapsed() >= *time_limit);
  }
};

// What the threads of a run share: whether to stop, the first failure, and the work done so far.
class RunMonitor {
 public:
  using Tick = std::function<void(double work)>;

  // A thread of the monitor's own watches the rule, and calls `tick` a few times a second.
  explicit RunMonitor(const StopRule& rule, Tick tick = {});
  RunMonitor(const RunMonitor&) = delete;
  RunMonitor& operator=(const RunMonitor&) = delete;
  ~RunMonitor();

  [[nodiscard]] bool stopped() const { return stopped_.load(std::memory_order_relaxed); }
  void Stop() { stopped_ = true; }
  // Stops the run because of the exception that is being handled. Once the run has stopped, that
  // exception is dropped like the block that threw it, so a policy that is cut short loses no work.
  void Fail();

  // In the nanoseconds that the plan expects it to take. A task adds its work as it goes.
  void AddWork(double amount);

  // Ends the ticks, and returns the first failure of a task or a tick, if there was one.
  std::exception_ptr Close();

 private:
  // Threads count their work on different cache lines, so that they never wait for each other.
  struct alignas(64) Counter {
    std::atomic<double> work = 0;
  };

  void Watch(const StopRule& rule, const Tick& tick);

  std::array<Counter, 64> counters_;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr failure_;
  std::promise<void> closing_;
  std::future<void> closed_ = closing_.get_future();
  std::thread thread_;
};

}  // namespace regretta
