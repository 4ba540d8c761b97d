#include "engine/study/document.h"

#include <algorithm>
#include <span>

#include "engine/study/limits.h"
#include "engine/study/wording.h"

namespace regretta::study {
namespace {

// Patterns, separated by '|', from MATLAB, Python or a word processor, and how TOML writes them.
using Hint = std::pair<std::string_view, std::string_view>;

// These are looked for in toml++'s description of the error.
constexpr Hint kDescriptionHints[] = {
    {"utf-8|\\u0000", "Save the file as plain UTF-8 text."},
    {"after '\\r'", "Save the file with Unix or Windows line ends."},
    {"table 'policy'|table 'system.parameter'",
     "A table that repeats takes double brackets: [[policy]], [[system.parameter]]."},
    {"redefine", "Each key and each table may be stated once."},
    {"escape sequence", "To keep a backslash, as in LaTeX, put the text in single quotes."},
    {"parsing string", "Close the quotes. Text that spans lines takes three of them at each end."},
    {"not representable", "The number is too large."},
    {"leading zeroes", "Write a decimal point and not a comma: 0.005."},
};

// These are looked for in the outline of the line, and the first match wins.
constexpr Hint kLineHints[] = {
    {"\xFF|\xFE", "Save the file as plain UTF-8 text."},
    {"“|”|‘|’", "Use straight quotes."},
    {"```", "Remove the Markdown fence."},
    {"%|//", "A comment starts with #."},
    {";\n", "A line does not end with a semicolon."},
    {";|9 9|9 -9|9. 9|9. -9|a([",
     R"(Put commas between entries, or a MATLAB or NumPy matrix in quotes: "[1 0; 0 1]".)"},
    {"^|*|/|(", "TOML does no arithmetic: write out the number or the matrix."},
    {",,|, ,|[,", "An entry is empty. Write 0 where you mean zero."},
    {" .9|[.9|,.9|-.9|=.9|9.,|9.]|9. |9.\n|9.a",
     "A decimal point needs a digit on each side: 0.5, 1.0."},
    {"= 9,9|=9,9|= 9.9,9", "A number has no comma: write 0.5 or 100000. A list takes brackets."},
    {"= 9,|=9,|= 9.9,", "A list takes brackets: [1, 2]."},
    {":", "Write key = value. A range of horizons is { from = 512, to = 4096, factor = 2 }."},
    {"= a|=a", "Text takes quotes, and true, false and inf are in lower case."},
};

std::string AdviceFor(std::string_view text, std::span<const Hint> hints) {
  for (const auto& [patterns, advice] : hints) {
    if (ContainsAny(text, Split(patterns, "|"))) return " " + std::string(advice);
  }
  return "";
}

// A line without its comment, with 9 for each run of digits and a for each run of letters.
std::string OutlineOfLine(std::string_view text, unsigned line) {
  for (; line > 1; --line) text.remove_prefix(text.find('\n') + 1);
  std::string outline;
  for (char c : text.substr(0, text.find_first_of("#\n"))) {
    if (IsDigit(c)) c = '9';
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) c = 'a';
    if (c == '\t' || c == '\r') c = ' ';
    if (!IsAnyOf(c, "9a ") || !outline.ends_with(c)) outline += c;
  }
  return outline.substr(0, outline.find_last_not_of(' ') + 1) + '\n';
}

InputError SyntaxError(const Source& source, Source::Position at, std::string cause) {
  std::string advice = AdviceFor(cause, kDescriptionHints);
  if (advice.empty()) advice = AdviceFor(OutlineOfLine(source.text, at.line), kLineHints);
  std::replace_if(cause.begin(), cause.end(), IsControl, ' ');
  return InputError(source.Location(at) + "This is not valid TOML. " + cause + "." + advice);
}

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
  return std::min(multiline ? text.find_first_not_of(quote, end) : end + 1, text.size());
}

// The position just past the end of a text. Columns count characters, as those of toml++ do.
Source::Position EndOf(std::string_view text) {
  Source::Position end{1, 1};
  for (const unsigned char c : text) {
    if (c >> 6 != 0b10) ++end.column;  // unless the byte continues a character
    if (c == '\n') end = {end.line + 1, 1};
  }
  return end;
}

}  // namespace

// toml++ recurses on each part of a dotted key, searches its tables linearly, and takes seconds
// over millions of entries. No study within limits.h comes near the bounds below.
std::string PlainText(const Source& source) {
  std::string_view rest = source.text;
  if (rest.starts_with("\uFEFF")) rest.remove_prefix(3);
  std::string plain;
  const auto require = [&](bool holds, const char* message) {
    if (!holds) throw InputError(source.Location({EndOf(plain).line, 1}) + message);
  };
  require(!rest.starts_with("\x89HDF"), "This is a results file. Give the study file instead.");
  require(std::ssize(rest) <= kMaxFileBytes, "The study is larger than 16 MiB, the limit.");
  int depth = 0;
  int dots = 0;  // in the key or the number at hand
  int tables = 0;
  int keys = 0;
  int entries = -1;  // of the value at hand, if it is A, B, Q, R or W
  while (!rest.empty()) {
    if (const std::size_t length = VerbatimLength(rest); length > 0) {
      plain += rest.substr(0, length);
      rest.remove_prefix(length);
      continue;
    }
    const char c = TakePlain(rest);
    // TOML forbids these anyway, but toml++ 3.3 meets a bare μ with undefined behaviour.
    if (static_cast<unsigned char>(c) > 0x7F) {
      throw SyntaxError(source, EndOf(plain), "Only ASCII may stand outside quotes and comments");
    }
    depth += (c == '[') - (c == ']');
    if (c == '{' || (c == ']' && depth == 0)) tables += 1 + dots;
    if (c == '=') {
      const std::size_t last = plain.find_last_not_of(" \t");
      entries = last != std::string::npos && IsAnyOf(plain[last], "ABQRW") ? 0 : -1;
      tables += dots;
      ++keys;
    }
    entries += entries >= 0 && c == ',';
    dots = IsAnyOf(c, ",=\n") ? 0 : dots + (c == '.');
    require(dots <= 64, "This key has more dotted parts than any study needs.");
    require(tables <= 6 * kMaxPolicies && keys <= 20 * kMaxPolicies,
            "By here the file has more tables and keys than any study needs.");
    require(entries <= 32 * kMaxStates * kMaxStates,
            "This matrix is too large: the limit is 64 states and 64 inputs.");
    plain += c;
  }
  return plain;
}

toml::table ParseDocument(const Source& source) {
  try {
    return toml::parse(PlainText(source));
  } catch (const toml::parse_error& error) {
    const auto [line, column] = error.source().begin;
    throw SyntaxError(source, {line, column}, std::string(error.description()));
  }
}

}  // namespace regretta::study
