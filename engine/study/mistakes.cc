#include "engine/study/mistakes.h"

#include <fmt/format.h>

namespace regretta::study {

std::string ChildOf(std::string_view path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

std::string ElementOf(std::string_view path, std::size_t index) {
  return fmt::format("{}[{}]", path, index);
}

std::string_view ParentOf(std::string_view path) {
  const std::size_t last = path.find_last_of(".[");
  return path.substr(0, last == std::string_view::npos ? 0 : last);
}

std::string LengthOf(std::string_view path) { return fmt::format("{}[]", path); }

void Mistakes::Add(const std::string& key, std::string_view complaint) {
  if (!IsSound(key)) return;
  found_.push_back({key, fmt::format("{} {}", key, complaint)});
  faulty_.insert(key);
}

bool Mistakes::IsSound(std::string_view key) const {
  for (; !key.empty(); key = ParentOf(key)) {
    if (faulty_.contains(key)) return false;
  }
  return true;
}

void Mistakes::ThrowIfAny(const Source& source) const {
  if (!found_.empty()) throw StudyError(source, found_);
}

}  // namespace regretta::study
