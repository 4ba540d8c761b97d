#pragma once

#include <cstdint>
#include <string_view>

namespace regretta {

inline constexpr std::int64_t kFormatVersion = 3;  // of the results file

std::string_view Version();
// Of the source that was built, with "-dirty" if that had changes.
std::string_view Commit();

}  // namespace regretta
