#include "engine/study/syntax_hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/study/wording.h"

namespace regretta::study {
namespace {

struct Habit {
  std::string_view signs;  // any one of these, separated by '|'
  std::string_view advice;
};

constexpr std::string_view kNotUtf8 = "Save the file as plain UTF-8 text.";

// Looked for in toml++'s description.
constexpr auto kDescribedHabits = std::to_array<Habit>({
    {"utf-8|\\u0000", kNotUtf8},
    {"after '\\r'", "Save the file with Unix or Windows line ends."},
    {"table 'policy'|table 'system.parameter'",
     "A table that repeats takes double brackets: [[policy]], [[system.parameter]]."},
    {"redefine", "Each key and each table may be stated once."},
    {"escape sequence", "To keep a backslash, as in LaTeX, put the text in single quotes."},
    {"parsing string", "Close the quotes. Text that spans lines takes three of them at each end."},
    {"not representable", "The number is too large."},
});

// Looked for in the outline of the line. The first match wins.
constexpr auto kWrittenHabits = std::to_array<Habit>({
    {"\xFF|\xFE", kNotUtf8},
    {"“|”|‘|’", "Use straight quotes."},
    {"```", "Remove the Markdown fence."},
    {"%|//", "A comment starts with #."},
    {";\n", "A line does not end with a semicolon."},
    {";|9 9|9 -9", R"(Put commas between entries, or a MATLAB matrix in quotes: "[1 0; 0 1]".)"},
    {"^|*|/|(", "TOML does no arithmetic: write out the number or the matrix."},
    {" .9|[.9|,.9|-.9|=.9|9.,|9.]|9. |9.\n|9.a",
     "A decimal point needs a digit on each side: 0.5, 1.0."},
    {"= 9,9|=9,9|= 9.9,9", "A number has no comma: write 0.5 or 100000. A list takes brackets."},
    {"= 9,|=9,|= 9.9,", "A list takes brackets: [1, 2]."},
    {":", "Write key = value. A range of horizons is { from = 512, to = 4096, factor = 2 }."},
    {"= a|=a", "Text takes quotes, and true, false and inf are in lower case."},
});

// The line without its comment, with 9 for each run of digits and a for each run of letters.
std::string Outline(std::string_view line) {
  std::string outline;
  for (char c : line.substr(0, line.find('#'))) {
    if (c >= '0' && c <= '9') c = '9';
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) c = 'a';
    if (c == '\t' || c == '\r') c = ' ';
    const bool runs = c == '9' || c == 'a' || c == ' ';
    if (!runs || !outline.ends_with(c)) outline += c;
  }
  if (outline.ends_with(' ')) outline.pop_back();
  return outline + '\n';
}

template <std::size_t N>
std::string_view AdviceFor(std::string_view text, const std::array<Habit, N>& habits) {
  for (const Habit& habit : habits) {
    for (const std::string_view sign : Split(habit.signs, "|")) {
      if (text.find(sign) != std::string_view::npos) return habit.advice;
    }
  }
  return {};
}

}  // namespace

std::string ExplainSyntax(std::string_view description, std::string_view line) {
  std::string_view advice = AdviceFor(description, kDescribedHabits);
  if (advice.empty()) advice = AdviceFor(Outline(line), kWrittenHabits);
  std::string cause(description);
  std::replace_if(cause.begin(), cause.end(), IsControl, ' ');
  return fmt::format("This is not valid TOML. {}.{}{}", cause, advice.empty() ? "" : " ", advice);
}

}  // namespace regretta::study
