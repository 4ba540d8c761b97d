// Each key is described once. Reading, checking, the help and docs/study-file.md follow from that.
#pragma once

#include <span>

#include "engine/study/wording.h"
#include "kernels/policies/kind.h"

namespace regretta::study {

// A key is numeric if its range has a text. Its `word` may list several, separated by spaces.
using kernels::Key;

struct Table {
  std::string_view name;  // its path without indices, such as "policy.warmup"; "" at the top
  std::vector<Key> keys;
};

struct Kind {
  std::string_view name;
  std::string summary;
  std::span<const Key> own = {};
  std::vector<Key> shared = {};  // those that it has in common with other kinds
  const kernels::LearnerKind* learner = nullptr;
};

const std::vector<Table>& Tables();
const std::vector<Kind>& Kinds();

// A table as the file writes it: "[noise]", "[[policy]]".
std::string Heading(std::string_view table);

// The key, table or kind of that name, or null.
template <class Items>
const std::ranges::range_value_t<Items>* FindNamed(const Items& items, std::string_view name) {
  for (const auto& item : items) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

// The names of keys, kinds or laws.
template <class Items>
Words NamesOf(const Items& items) {
  Words names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace regretta::study
