#pragma once

#include <string_view>

namespace regretta {

std::string_view Version();
// Of the source that was built, with "-dirty" if that had changes.
std::string_view Commit();

}  // namespace regretta
