#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace regretta {

// The texts with `between` in their gaps. fmt::join would compile its whole formatter of strings
// into each folder.
std::string Joined(const auto& texts, std::string_view between) {
  std::string joined;
  for (std::string_view gap; const std::string_view text : texts) {
    joined.append(std::exchange(gap, between)).append(text);
  }
  return joined;
}

}  // namespace regretta
