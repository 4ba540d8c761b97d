#include "engine/schedule/threads.h"

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <list>
#include <system_error>
#include <thread>

namespace regretta {
namespace {

// A thread that takes an arena's tasks for as long as this object lives, by waiting there for a
// task that is never run. oneTBB's own workers would not do: their number can only be raised for
// the whole program, and it aborts if one of them cannot be started.
class ArenaThread {
 public:
  explicit ArenaThread(tbb::task_arena& arena)
      : thread_([&] { arena.execute([&] { group_.wait(); }); }) {}
  ArenaThread(const ArenaThread&) = delete;
  ArenaThread& operator=(const ArenaThread&) = delete;
  ~ArenaThread() {
    awaited_ = {};
    thread_.join();
  }

 private:
  tbb::task_group group_;
  tbb::task_handle awaited_ = group_.defer([] {});
  std::thread thread_;
};

}  // namespace

int DefaultThreads() { return tbb::info::default_concurrency(); }

void RunOnThreads(int count, const std::function<void()>& work) {
  tbb::task_arena arena(count, /*reserved_for_masters=*/count);
  arena.initialize();
  std::list<ArenaThread> others;
  try {
    while (std::ssize(others) + 1 < count) others.emplace_back(arena);
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("Only {} of {} threads could be started ({}). Ask for fewer threads.",
                    others.size() + 1, count, error.code().message()));
  }
  arena.execute(work);
}

}  // namespace regretta
