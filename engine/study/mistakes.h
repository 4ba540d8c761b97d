#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/study/source.h"

namespace regretta::study {

// Paths name keys: "policy[1].warmup" is the parent of "policy[1].warmup.steps", and "policy" is
// that of "policy[1]". The top of the file is "".
std::string ChildOf(std::string_view path, std::string_view key);
std::string ElementOf(std::string_view path, std::size_t index);
std::string_view ParentOf(std::string_view path);
// Stands for the length of a list, which can be unknown while its elements are sound.
std::string LengthOf(std::string_view path);

// What is wrong with a study, with at most one mistake for each key. Once a key is at fault,
// nothing more is said of it or of the keys inside it: the rest would only follow from the first.
class Mistakes {
 public:
  // `complaint` goes on from the key, as in "is missing."
  void Add(const std::string& key, std::string_view complaint);

  // Puts a key at fault without a message, because a mistake elsewhere has left it unknown.
  void Excuse(const std::string& key) { faulty_.insert(key); }

  // Whether neither the key nor a table around it is at fault, so that a check may rely on it.
  [[nodiscard]] bool IsSound(std::string_view key) const;

  void ThrowIfAny(const Source& source) const;

 private:
  std::vector<Mistake> found_;
  std::set<std::string, std::less<>> faulty_;
};

}  // namespace regretta::study
