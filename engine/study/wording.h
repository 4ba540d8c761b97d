// Small tools for reading the user's text and for writing messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regretta::study {

using Words = std::vector<std::string_view>;

// The parts of `text` between separators, without the empty ones.
Words Split(std::string_view text, std::string_view separators = " ");

bool ContainsAny(std::string_view text, const Words& patterns);
inline bool IsAnyOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsControl(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }

// Removes and returns the first byte of a text. The minus signs and spaces that come with numbers
// copied from a PDF count as one plain character each.
char TakePlain(std::string_view& text);

// A user's text in quotes, shortened and with its control characters escaped.
std::string Quoted(std::string_view text);

// "1 row", "3 rows", "2 entries".
std::string Counted(std::int64_t count, std::string_view noun);

// "a, b and c".
std::string Listed(const Words& words, std::string_view conjunction = "and");
// The words in quotes, after `first` if there is one: `a number, "a" or "b"`.
std::string Alternatives(const Words& words, std::string_view first);

// The label in a margin of that many columns, and beside it the text, broken at spaces into lines
// of at most `width` bytes.
std::string Wrapped(std::string_view label, std::size_t margin, std::string_view text,
                    std::size_t width);

// Which known word `word` is, whatever its case and whether it has '-' or ' ' for '_'.
std::optional<std::size_t> IndexOfWord(std::string_view word, const Words& known);

// The known word that `word` most likely misspells, abbreviates or is a synonym of, if any.
std::optional<std::string_view> Nearest(std::string_view word, const Words& known);

}  // namespace regretta::study
