#include "engine/study/matrix_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "engine/study/typeset.h"
#include "engine/study/wording.h"

namespace regretta::study {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

std::string WithoutComments(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool continues = text.starts_with("...");
    if (continues || text.front() == '%') {
      text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
      plain += continues ? ' ' : '\n';
    } else {
      plain += TakePlain(text);
    }
  }
  return plain;
}

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n;") + 1);
}

std::optional<double> ParseEntry(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double entry = 0;
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, entry);
  return error == std::errc() && stop == end ? std::optional(entry) : std::nullopt;
}

std::variant<Matrix, std::string> ParseRows(std::string_view text) {
  std::vector<double> entries;
  Eigen::Index rows = 0;
  Eigen::Index columns = 0;
  for (const std::string_view row : Split(text, ";\n")) {
    const Words words = Split(row, " \t\r,");
    if (words.empty()) continue;
    for (const std::string_view word : words) {
      const std::optional<double> entry = ParseEntry(word);
      if (!entry) {
        return fmt::format(
            "has {} in row {}, which is not a number. Write out each entry, as in "
            "\"[0.6 0; 0 -1e-3]\".",
            Quoted(word), rows + 1);
      }
      entries.push_back(*entry);
    }
    if (rows == 0) columns = std::ssize(words);
    if (std::ssize(words) != columns) return Ragged(rows, std::ssize(words), columns);
    ++rows;
  }
  if (rows == 0) return "is empty.";
  return Matrix(Eigen::Map<const Matrix>(entries.data(), columns, rows).transpose());
}

}  // namespace

std::string Ragged(Eigen::Index row, Eigen::Index length, Eigen::Index first_length) {
  return fmt::format("has {} in row {}, but {} in row 1.", Counted(length, "entry"), row + 1,
                     first_length);
}

std::variant<Matrix, std::string> ParseMatrixText(std::string_view text) {
  const std::string plain = WithoutComments(text);
  std::string_view body = Trimmed(plain);
  const bool transposed = body.ends_with("]'");
  if (transposed) body.remove_suffix(1);
  if (body.starts_with('[') && body.ends_with(']')) body = body.substr(1, body.size() - 2);
  if (body.find_first_of("[]") != std::string_view::npos) {
    return R"(must have one pair of brackets around all of it, as in "[1 0; 0 1]". A list of )"
           "rows takes no quotes: [[1, 0], [0, 1]].";
  }
  std::variant<Matrix, std::string> parsed = ParseRows(body);
  if (auto* X = std::get_if<Matrix>(&parsed); X != nullptr && transposed) {
    *X = Matrix(X->transpose());
  }
  return parsed;
}

}  // namespace regretta::study
