// Numbers copied from a PDF or a web page bring their typography with them.
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace regretta::study {

// Removes the first character of a text that is not empty, and returns it in its plain form. Any
// other character outside ASCII comes back a byte at a time.
constexpr char TakePlain(std::string_view& text) {
  constexpr std::array<std::pair<std::string_view, char>, 5> kForms{{
      {"\u2212", '-'},  // minus sign
      {"\u2013", '-'},  // en dash
      {"\u00A0", ' '},  // no-break space
      {"\u2009", ' '},  // thin space
      {"\u202F", ' '},  // narrow no-break space
  }};
  const char first = text.front();
  for (const auto& [typeset, plain] : kForms) {
    if (first == typeset.front() && text.starts_with(typeset)) {
      text.remove_prefix(typeset.size());
      return plain;
    }
  }
  text.remove_prefix(1);
  return first;
}

}  // namespace regretta::study
