#include "engine/study/numbers.h"

#include <fmt/format.h>

#include "engine/study/matrix_text.h"

namespace regretta::study {
namespace {

// Copies the numbers of a list to `out`, or puts `whole` at fault. A Value is made only for an
// entry that is wrong, as a file may hold millions.
template <class Locate>
bool ReadEntries(const toml::array& list, double* out, const Value& whole, Locate locate) {
  for (std::size_t i = 0; i < list.size(); ++i) {
    const std::optional<double> entry = NumberIn(list[i]);
    if (!entry) {
      locate(i).Expected(list[i].is_string() ? "a number, without quotes" : "a number");
      whole.mistakes().Excuse(whole.path());
      return false;
    }
    out[i] = *entry;
  }
  return true;
}

bool CheckRectangular(const Value& value, const toml::array& rows) {
  const auto columns = std::ssize(*rows[0].as_array());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const toml::array* row = rows[i].as_array();
    if (row != nullptr && std::ssize(*row) == columns) continue;
    if (row == nullptr) {
      value.Element(i).Expected("a row in brackets, as the first is");
      value.mistakes().Excuse(value.path());
    } else {
      value.Complain(Ragged(static_cast<Eigen::Index>(i), std::ssize(*row), columns));
    }
    return false;
  }
  if (columns == 0) value.Complain("is empty.");
  return columns > 0;
}

Matrix ReadRows(const Value& value, const toml::array& rows) {
  if (!CheckRectangular(value, rows)) return {};
  Matrix transposed(std::ssize(*rows[0].as_array()), std::ssize(rows));
  for (Eigen::Index i = 0; i < transposed.cols(); ++i) {
    const auto locate = [&](std::size_t j) { return value.Element(i).Element(j); };
    if (!ReadEntries(*rows[i].as_array(), &transposed(0, i), value, locate)) return {};
  }
  return transposed.transpose();
}

Matrix ReadFlatList(const Value& value, const toml::array& list, FlatList flat) {
  Vector entries(std::ssize(list));
  const auto locate = [&](std::size_t i) { return value.Element(i); };
  if (!ReadEntries(list, entries.data(), value, locate)) return {};
  if (flat == FlatList::kRow) return entries.transpose();
  // A diagonal past the limit stays a column, which is refused as surely and takes no memory.
  if (flat == FlatList::kColumn || entries.size() > std::max(kMaxStates, kMaxInputs)) {
    return entries;
  }
  return entries.asDiagonal();
}

Matrix ReadMultiple(const Value& value, const Extent& rows, const Extent& columns) {
  const double multiple = *value.Number();
  const Eigen::Index m = rows.count.value_or(columns.count.value_or(1));
  const Eigen::Index n = columns.count.value_or(m);
  if (m != n && multiple != 0) {
    value.Expected(fmt::format("{} by {}: a number stands only for a square matrix", m, n));
    return {};
  }
  Matrix X = Matrix::Zero(m, n);
  X.diagonal().setConstant(multiple);
  return X;
}

// How to write what a call of diag or eye would give, or nothing if the text calls neither.
std::string_view InPlaceOfCall(std::string_view text, FlatList flat) {
  const auto calls = [&](std::string_view name) { return text.find(name) != text.npos; };
  if (!calls("diag(") && !calls("eye(")) return "";
  if (flat != FlatList::kDiagonal || calls("blkdiag(") || calls("block_diag(")) {
    return R"(Write out each entry, as in "[1 0; 0 2]".)";
  }
  return calls("diag(") ? "Write a diagonal as a flat list without quotes, as in [1, 2]."
                        : "Write a multiple of I as a number without quotes, as in 0.2.";
}

Matrix ReadMatrixText(const Value& value, FlatList flat) {
  const std::string text = *value.Text();
  std::variant<Matrix, std::string> parsed = ParseMatrixText(text);
  if (auto* X = std::get_if<Matrix>(&parsed)) return std::move(*X);
  const std::string_view advice = InPlaceOfCall(text, flat);
  value.Complain(advice.empty()
                     ? std::get<std::string>(parsed)
                     : fmt::format("calls a function, but nothing is evaluated. {}", advice));
  return {};
}

}  // namespace

Matrix ReadMatrix(const Value& value, FlatList flat, const Extent& rows, const Extent& columns) {
  if (value.is_number()) return ReadMultiple(value, rows, columns);
  if (value.is_text()) return ReadMatrixText(value, flat);
  const toml::array* list = value.list();
  if (list == nullptr) {
    value.Expected("a number, a list, or a MATLAB matrix in quotes");
    return {};
  }
  if (list->empty()) {
    value.Complain("is empty.");
    return {};
  }
  return list->front().is_array() ? ReadRows(value, *list) : ReadFlatList(value, *list, flat);
}

Vector ReadVector(const Value& value) {
  const Matrix X = ReadMatrix(value, FlatList::kColumn, {}, {});
  if (X.rows() <= 1 || X.cols() == 1) return Eigen::Map<const Vector>(X.data(), X.size());
  value.Complain(fmt::format("is {} by {}, but must be a flat list.", X.rows(), X.cols()));
  return {};
}

}  // namespace regretta::study
