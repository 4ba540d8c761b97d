#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace regretta {

// Told what planning is busy with, and the share of that which is done. It is called often and from
// any thread, and may throw to end the planning.
using PlanObserver = std::function<void(std::string_view stage, double share)>;

// Calls job(i) for each i below `count`, on all threads. If some throw InputError, the first of
// them is the one that is reported, as it would be on one thread.
void ForEach(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace regretta
