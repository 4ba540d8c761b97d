// Text, numbers and tables in LaTeX's notation.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/report/table.h"

namespace regretta::report {

// Any text, in a form that every LaTeX compiles without further packages. A character that pdfLaTeX
// lacks prints there as its code point.
[[nodiscard]] std::string Escaped(std::string_view text);

// "1.4e+04 ± 12" becomes "$1.4{\times}10^{4} \pm 12$".
[[nodiscard]] std::string Formula(std::string number);

// One row of a table.
[[nodiscard]] std::string Line(const std::vector<std::string>& fields);

// A table with its caption. Every argument is LaTeX already.
[[nodiscard]] std::string Float(std::string_view caption, std::string_view size,
                                std::string_view columns, std::string_view head,
                                std::string_view body);

// The same for a Table whose first column is text. Its quantities and headings are LaTeX already.
[[nodiscard]] std::string Float(std::string_view caption, const Table& table);

}  // namespace regretta::report
