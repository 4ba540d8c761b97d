#include "engine/study/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace regretta::study {
namespace {

constexpr std::size_t kLongestShown = 48;

// What other tools and textbooks say, folded, and the word for it here.
constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"normal", "gaussian"},
    {"k", "gain"},
    {"lqr", "nominal"},
    {"trials", "trajectories"},
    {"runs", "trajectories"},
    {"covariance", "W"},
});

std::string Folded(std::string_view word) {
  std::string folded(word.substr(0, kLongestShown));
  for (char& c : folded) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if (c == '-' || c == ' ') c = '_';
  }
  return folded;
}

// Levenshtein's distance.
std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

bool AreClose(std::string_view a, std::string_view b, std::size_t distance) {
  if (a.size() > b.size()) std::swap(a, b);
  const bool abbreviates = a.size() >= 3 && (b.starts_with(a) || b.ends_with(a));
  return abbreviates || (distance <= 3 && 2 * distance <= b.size());
}

}  // namespace

Words Split(std::string_view text, std::string_view separators) {
  Words words;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of(separators), text.size());
    if (length > 0) words.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return words;
}

bool IsControl(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }

bool ContinuesCharacter(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

std::string Printable(std::string_view text) {
  std::size_t length = std::min(text.size(), kLongestShown);
  while (length > 0 && length < text.size() && ContinuesCharacter(text[length])) --length;
  std::string shown;
  for (const char c : text.substr(0, length)) {
    shown += IsControl(c) ? fmt::format("\\u{:04X}", static_cast<int>(c)) : std::string(1, c);
  }
  return length < text.size() ? shown + "..." : shown;
}

std::string Quoted(std::string_view text) { return fmt::format("\"{}\"", Printable(text)); }

std::string Counted(std::int64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with('y')) return fmt::format("{} {}ies", count, noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}s", count, noun);
}

std::string Listed(const Words& words, std::string_view conjunction) {
  std::string list;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) list += i + 1 < words.size() ? ", " : fmt::format(" {} ", conjunction);
    list += words[i];
  }
  return list;
}

std::optional<std::string_view> Spelled(std::string_view word, const Words& known) {
  const std::string folded = Folded(word);
  for (const std::string_view candidate : known) {
    if (Folded(candidate) == folded) return candidate;
  }
  return std::nullopt;
}

std::optional<std::string_view> Nearest(std::string_view word, const Words& known) {
  const std::string folded = Folded(word);
  for (const auto& [foreign, native] : kSynonyms) {
    if (folded == foreign && std::ranges::count(known, native) > 0) return native;
  }
  std::optional<std::string_view> nearest;
  std::size_t least = std::string::npos;
  for (const std::string_view candidate : known) {
    const std::string target = Folded(candidate);
    const std::size_t distance = EditDistance(folded, target);
    if (distance < least && AreClose(folded, target, distance)) {
      nearest = candidate;
      least = distance;
    }
  }
  return nearest;
}

std::string NotAChoice(std::string_view word, const Words& choices) {
  std::vector<std::string> quoted(choices.size());
  std::transform(choices.begin(), choices.end(), quoted.begin(), Quoted);
  const std::optional<std::string_view> nearest = Nearest(word, choices);
  return fmt::format("is {}, but must be {}.{}", Quoted(word),
                     Listed(Words(quoted.begin(), quoted.end()), "or"),
                     nearest ? fmt::format(" Did you mean {}?", Quoted(*nearest)) : "");
}

}  // namespace regretta::study
