#include "engine/study/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/study/limits.h"
#include "engine/study/syntax_hints.h"
#include "engine/study/typeset.h"
#include "engine/study/wording.h"

namespace regretta::study {
namespace {

// toml++ recurses once for each part of a dotted key, and searches its tables linearly, so a small
// file could overflow its stack or hold it for hours. No study within limits.h comes near these.
constexpr int kMaxKeyDots = 8;
constexpr int kMaxTables = 6 * kMaxPolicies;
constexpr int kMaxKeys = 20 * kMaxPolicies;
// It also takes seconds over the millions of entries of a plant that is far too large.
constexpr int kMaxPlantEntries = 32 * kMaxStates * kMaxStates;

// The length of the comment or string that `text` starts with, or 0.
std::size_t VerbatimLength(std::string_view text) {
  const char quote = text.front();
  if (quote == '#') return std::min(text.find('\n'), text.size());
  if (quote != '"' && quote != '\'') return 0;
  const bool multiline = text.starts_with(std::string(3, quote));
  const std::string_view delimiter = text.substr(0, multiline ? 3 : 1);
  std::size_t end = delimiter.size();
  while (end < text.size() && !text.substr(end).starts_with(delimiter)) {
    end += quote == '"' && text[end] == '\\' ? 2 : 1;
  }
  // Quotes just before the closing three belong to the string.
  end = multiline ? text.find_first_not_of(quote, end) : end + 1;
  return std::min(end, text.size());
}

// Counts the keys and tables, from the characters outside comments and strings.
class Census {
 public:
  void Add(char c) {
    if (c == '.') ++dots_;
    if (c == ',' && in_plant_matrix_) ++plant_entries_;
    if (c == '[' || c == '{') ++depth_;
    if (c == ']' || c == '}') --depth_;
    const bool ends_heading = c == ']' && !in_value_;
    if (c == '{' || ends_heading) ++tables_;
    if (c == '=' || ends_heading) EndKey();
    if (c == ',' || c == '\n') dots_ = 0;
    in_value_ = c == '=' || (in_value_ && (c != '\n' || depth_ > 0));
    if (c != ' ' && c != '\t') previous_ = c;
  }

  // A sentence on what there is too much of, if anything.
  [[nodiscard]] std::string_view Excess() const {
    if (most_dots_ > kMaxKeyDots) return "This key has more dotted parts than any study needs.";
    if (plant_entries_ > kMaxPlantEntries) {
      return "This matrix is too large: the limit is 64 states and 64 inputs.";
    }
    if (tables_ > kMaxTables) return "By here the file has more tables than any study needs.";
    return keys_ > kMaxKeys ? "By here the file has more keys than any study needs." : "";
  }

 private:
  void EndKey() {
    ++keys_;
    tables_ += dots_;
    most_dots_ = std::max(most_dots_, dots_);
    dots_ = 0;
    in_plant_matrix_ = std::string_view("ABQRW").find(previous_) != std::string_view::npos;
    plant_entries_ = 0;
  }

  int dots_ = 0;  // in the key or the number at hand
  int most_dots_ = 0;
  int keys_ = 0;
  int tables_ = 0;
  int depth_ = 0;
  int plant_entries_ = 0;
  char previous_ = ' ';
  bool in_value_ = false;
  bool in_plant_matrix_ = false;
};

std::string_view LineOf(std::string_view text, std::size_t number) {
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return text.substr(0, text.find('\n'));
}

// Where the last byte of a text stands. Columns count characters, as those of toml++ do.
Source::Position EndOf(std::string_view text) {
  Source::Position end{.line = 1, .column = 1};
  for (const char c : text.substr(0, text.size() - 1)) {
    if (!ContinuesCharacter(c)) ++end.column;
    if (c == '\n') end = {.line = end.line + 1, .column = 1};
  }
  return end;
}

[[noreturn]] void Refuse(const Source& source, Source::Position at, std::string_view message) {
  throw InputError(fmt::format("{}:{}:{}: {}", source.name, at.line, at.column, message));
}

[[noreturn]] void RefuseSyntax(const Source& source, Source::Position at, std::string_view cause) {
  Refuse(source, at, ExplainSyntax(cause, LineOf(source.text, at.line)));
}

// The text with its typography made plain, if it is safe to hand to toml++.
std::string PlainText(const Source& source) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  std::string_view rest = source.text;
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  std::string plain;
  plain.reserve(rest.size());
  Census census;
  while (!rest.empty()) {
    if (const std::size_t length = VerbatimLength(rest); length > 0) {
      plain += rest.substr(0, length);
      rest.remove_prefix(length);
      continue;
    }
    plain += TakePlain(rest);
    // TOML forbids these anyway, but toml++ 3.3 meets a bare μ with undefined behaviour.
    if (static_cast<unsigned char>(plain.back()) > 0x7F) {
      RefuseSyntax(source, EndOf(plain), "Only ASCII may stand outside quotes and comments");
    }
    census.Add(plain.back());
    if (const std::string_view excess = census.Excess(); !excess.empty()) {
      Refuse(source, {.line = EndOf(plain).line, .column = 1}, excess);
    }
  }
  return plain;
}

}  // namespace

toml::table ParseDocument(const Source& source) {
  const std::string text = PlainText(source);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const auto [line, column] = error.source().begin;
    RefuseSyntax(source, {static_cast<int>(line), static_cast<int>(column)}, error.description());
  }
}

}  // namespace regretta::study
