#pragma once

#include <cstddef>
#include <functional>

namespace regretta {

// Calls job(i) for each i below `count`, on all threads. If some throw InputError, the first of
// them is the one that is reported, as it would be on one thread.
void ForEach(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace regretta
