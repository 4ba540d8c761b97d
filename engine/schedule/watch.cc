#include "engine/schedule/watch.h"

#include <condition_variable>
#include <mutex>

namespace regretta {

Watch::Watch(Options options) : options_(std::move(options)) {
  Look();
  thread_ = std::jthread([this](const std::stop_token& ended) {
    constexpr auto kPause = std::chrono::milliseconds(50);
    constexpr int kLooksPerReport = 4;
    std::mutex mutex;
    std::condition_variable_any alarm;
    std::unique_lock lock(mutex);
    for (int looks = 1;
         !alarm.wait_for(lock, ended, kPause, [&] { return ended.stop_requested(); }); ++looks) {
      Look();
      if (options_.report && looks % kLooksPerReport == 0) options_.report(work_);
    }
  });
}

void Watch::Look() {
  const bool interrupted = options_.interrupt != nullptr && *options_.interrupt;
  const bool late = options_.time_limit && Clock::now() - options_.start >= *options_.time_limit;
  if (interrupted || late) Stop();
}

}  // namespace regretta
