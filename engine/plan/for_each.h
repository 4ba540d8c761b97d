#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

namespace regretta {

// Told what planning is busy with, and the share of that which is done. It is called often and from
// any thread, and may throw to end the planning.
using PlanObserver = std::function<void(std::string_view stage, double share)>;

// Calls job(i) for each i below `count`, on all threads. If some throw InputError, the first of
// them is the one that is reported, as it would be on one thread.
void ForEach(std::size_t count, const std::function<void(std::size_t)>& job);

// The list of make(i) for i below `count`, made on all threads.
template <class Make>
auto MakeEach(std::size_t count, std::string_view stage, const PlanObserver& observer, Make make) {
  std::vector<decltype(make(count))> list(count);
  std::atomic<std::size_t> done = 0;
  ForEach(count, [&](std::size_t i) {
    observer(stage, static_cast<double>(done++) / static_cast<double>(count));
    list[i] = make(i);
  });
  return list;
}

}  // namespace regretta
