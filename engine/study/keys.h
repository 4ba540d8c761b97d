// Every table and key of the study file. The keys that tune a policy are in policy_keys.h.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/study/wording.h"

namespace regretta::study {

struct Key {
  std::string_view table;  // its path without indices, such as "policy.warmup"; "" at the top
  std::string_view name;
  std::string_view meaning;
  std::string_view fallback = {};  // the default, if there is one
};

// Grouped by table, in the order of a typical file.
std::span<const Key> Keys();

// The names that a table takes, those of policy_keys.h included.
Words KeysOf(std::string_view table);

// A table as the file writes it: "[noise]", "[[policy]]".
std::string Heading(std::string_view table);

// The complaint about a required key that is left out, which says what the key is for.
std::string Missing(std::string_view path);

}  // namespace regretta::study
