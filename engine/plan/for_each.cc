#include "engine/plan/for_each.h"

#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <exception>
#include <mutex>

#include "engine/input_error.h"

namespace regretta {

void ForEach(std::size_t count, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> first_failed = count;
  std::exception_ptr failure;
  std::mutex mutex;
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
    if (i > first_failed) return;
    try {
      job(i);
    } catch (const InputError&) {
      const std::scoped_lock lock(mutex);
      if (i > first_failed) return;
      first_failed = i;
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace regretta
