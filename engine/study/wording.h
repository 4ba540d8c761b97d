// The pieces that messages are made of.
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

bool IsControl(char c);
// Whether a byte of UTF-8 is other than the first of its character.
bool ContinuesCharacter(char c);

// A user's text, shortened and with its control characters made visible.
std::string Printable(std::string_view text);
std::string Quoted(std::string_view text);

// "1 row", "3 rows", "2 entries".
std::string Counted(std::int64_t count, std::string_view noun);

// "a, b and c".
std::string Listed(const Words& words, std::string_view conjunction = "and");

// The known word that `word` spells, whatever its case and whether it has '-' or ' ' for '_'.
std::optional<std::string_view> Spelled(std::string_view word, const Words& known);

// The known word that `word` most likely misspells, abbreviates or is a synonym of, if any.
std::optional<std::string_view> Nearest(std::string_view word, const Words& known);

// To follow a key: `is "gausian", but must be ... Did you mean "gaussian"?`
std::string NotAChoice(std::string_view word, const Words& choices);

}  // namespace regretta::study
