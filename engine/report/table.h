// Numbers and tables for people.
#pragma once

#include <string>
#include <vector>

#include "engine/stats/moments.h"

namespace regretta::report {

// "2.2381 ± 0.0033": the error to two digits, and the value to the same place. An exact value has
// six digits, and NaN gives an empty text.
[[nodiscard]] std::string WithError(Estimate estimate);

// "1.50", "-13900", "1.39e+06". NaN gives an empty text.
[[nodiscard]] std::string ThreeDigits(double value);

struct Column {
  std::string quantity;  // stands over the adjacent columns that share it; may be empty
  std::string heading;
  std::vector<std::string> entries;
  bool is_text = false;  // otherwise the entries are numbers
};

// Columns of equal length. One whose entries are all empty is left out.
class Table {
 public:
  // The adjacent columns that share a quantity.
  struct Span {
    std::size_t first = 0;
    std::size_t size = 0;
  };

  void Add(Column column);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::vector<Span> Spans() const;
  // Aligned and indented, for a terminal.
  [[nodiscard]] std::string Text() const;

 private:
  std::vector<Column> columns_;
};

}  // namespace regretta::report
