#include "engine/study/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/joined.h"
#include "engine/study/wording.h"

namespace regretta {
namespace {

// Looks up "policy[1].warmup", then "policy[1]", then "policy", until one is there.
template <class Paths>
auto FindInnermost(const Paths& paths, std::string_view path) {
  while (!paths.contains(path) && path.find_first_of(".[") != std::string_view::npos) {
    path = path.substr(0, path.find_last_of(".["));
  }
  return paths.find(path);
}

std::string SortAndFormat(const Source& source, std::vector<Diagnostic>& diagnostics) {
  constexpr std::int64_t kMaxShown = 30;
  for (Diagnostic& diagnostic : diagnostics) {
    const auto found = FindInnermost(source.positions, diagnostic.key);
    if (found != source.positions.end()) diagnostic.position = found->second;
  }
  // A line of 0 is unknown, and wraps round to come last.
  std::stable_sort(diagnostics.begin(), diagnostics.end(), [](const auto& a, const auto& b) {
    return std::pair(a.position.line - 1, a.position.column) <
           std::pair(b.position.line - 1, b.position.column);
  });
  std::vector<std::string> lines;
  for (const auto& [key, message, position] : diagnostics) {
    if (std::ssize(lines) < kMaxShown) lines.push_back(source.Location(position) + message);
  }
  const std::int64_t hidden = std::ssize(diagnostics) - kMaxShown;
  if (hidden > 0) lines.push_back(fmt::format("... and {}.", study::Counted(hidden, "more error")));
  return Joined(lines, "\n");
}

}  // namespace

std::string Source::Location(Position position) const {
  if (position.line == 0 || name.empty()) return name.empty() ? "" : name + ": ";
  return fmt::format("{}:{}:{}: ", name, position.line, position.column);
}

StudyError::StudyError(const Source& source, std::vector<Diagnostic> diagnostics)
    : InputError(SortAndFormat(source, diagnostics)), diagnostics_(std::move(diagnostics)) {}

bool Diagnostics::IsValid(std::string_view key) const {
  return FindInnermost(invalid, key) == invalid.end();
}

}  // namespace regretta
