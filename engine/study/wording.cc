#include "engine/study/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace regretta::study {
namespace {

std::string Folded(std::string_view word) {
  std::string folded(word.substr(0, 48));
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

bool ContainsAny(std::string_view text, const Words& patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](std::string_view pattern) { return text.find(pattern) != text.npos; });
}

char TakePlain(std::string_view& text) {
  constexpr std::pair<std::string_view, char> kForms[] = {
      {"\u2212", '-'}, {"\u2013", '-'}, {"\u00A0", ' '}, {"\u2009", ' '}, {"\u202F", ' '}};
  std::pair taken{text.substr(0, 1), text.front()};
  for (const auto& form : kForms) {
    if (text.front() == form.first.front() && text.starts_with(form.first)) taken = form;
  }
  text.remove_prefix(taken.first.size());
  return taken.second;
}

std::string Quoted(std::string_view text) {
  const std::string start = fmt::format("{:.48}", text);
  return fmt::format("{:?}", start.size() < text.size() ? start + "..." : start);
}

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

std::string Alternatives(const Words& words, std::string_view first) {
  std::vector<std::string> all(first.empty() ? 0 : 1, std::string(first));
  for (const std::string_view word : words) all.push_back(Quoted(word));
  return Listed(Words(all.begin(), all.end()), "or");
}

std::string Wrapped(std::string_view label, std::size_t margin, std::string_view text,
                    std::size_t width) {
  std::string lines;
  std::string line = fmt::format("{:{}}", label, margin);
  for (const std::string_view word : Split(text)) {
    if (line.size() + 1 + word.size() > width)
      lines += std::exchange(line, std::string(margin, ' ')) + '\n';
    line += fmt::format(" {}", word);
  }
  return lines + line + '\n';
}

std::optional<std::size_t> IndexOfWord(std::string_view word, const Words& known) {
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (Folded(known[i]) == Folded(word)) return i;
  }
  return std::nullopt;
}

std::optional<std::string_view> Nearest(std::string_view word, const Words& known) {
  constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
      {"normal", "gaussian"},   {"k", "gain"},       {"lqr", "nominal"}, {"trials", "trajectories"},
      {"runs", "trajectories"}, {"covariance", "W"}, {"type", "kind"},   {"t", "horizons"}};
  for (const auto& [foreign, native] : kSynonyms) {
    if (Folded(word) == foreign && IndexOfWord(native, known)) return native;
  }
  std::optional<std::string_view> nearest;
  std::size_t least = std::string::npos;
  for (const std::string_view candidate : known) {
    std::string a = Folded(word);
    std::string b = Folded(candidate);
    if (a.size() > b.size()) a.swap(b);
    const std::size_t distance = EditDistance(a, b);
    const bool abbreviates = a.size() >= 3 && (b.starts_with(a) || b.ends_with(a));
    const bool close = abbreviates || (distance <= 3 && 2 * distance <= b.size());
    if (close && distance < least) std::tie(nearest, least) = std::pair(candidate, distance);
  }
  return nearest;
}

}  // namespace regretta::study
