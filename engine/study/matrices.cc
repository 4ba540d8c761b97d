#include "engine/study/matrices.h"

#include <stdexcept>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/study/matrix_text.h"

namespace regretta::study {
namespace {

WrittenMatrix ParseList(const toml::array& list) {
  const bool flat = list.empty() || !list.front().is_array();
  std::vector<Matrix> rows;
  for (std::size_t i = 0; i < (flat ? 1 : list.size()); ++i) {
    const toml::array* row = flat ? &list : list[i].as_array();
    if (row == nullptr) throw std::invalid_argument("has a row without brackets among its rows.");
    Matrix& X = rows.emplace_back(1, row->size());
    for (Eigen::Index j = 0; j < X.size(); ++j) X(j) = NumberIn((*row)[j]).value_or(NAN);
  }
  return {Stack(rows), flat};
}

// Empty, after a report, if the value is no matrix.
Matrix ParseMatrix(const Entry& entry, const Shape& shape) try {
  if (entry.is_number()) {
    Matrix X = shape.Multiple(entry.number());
    if (X.rows() == X.cols() || entry.number() == 0) return X;
    entry.ReportExpected(
        fmt::format("{} by {}: a number stands only for a square matrix", X.rows(), X.cols()));
  }
  if (!entry.is_list() && !entry.is_text()) entry.ReportExpected("a number, a list, or text");
  const std::string text = entry.text();
  const bool square = shape.flat == Shape::kDiagonal;
  const bool has_several_commas = text.find(',') != text.rfind(',');
  const bool pairs = shape.columns.count ? shape.columns.count == 2 : square && has_several_commas;
  const auto [X, flat] = entry.is_list() ? ParseList(entry.list()) : ParseMatrixText(text, pairs);
  if (X.size() == 0) entry.Report("is empty.");
  if (X.size() == 0 || !flat || shape.flat == Shape::kRow) return X;
  // A diagonal past the limit stays a column, which is refused as surely and takes no memory.
  return square && X.size() <= shape.rows.limit ? Matrix(X.row(0).asDiagonal()) : X.transpose();
} catch (const std::invalid_argument& error) {
  entry.Report("{}", error.what());
  return {};
}

bool CheckSize(const Entry& entry, Eigen::Index size, std::string_view noun, const Extent& extent,
               std::string_view advice = "") {
  const auto report = [&](std::string_view bound, Eigen::Index count) {
    return entry.Report("has {}, but {} {}.{}", Counted(size, noun), bound,
                        Counted(count, extent.unit), advice);
  };
  if (!extent.Fits(size)) return report("the system has", extent.count.value_or(0));
  return size <= extent.limit || report("the limit is", extent.limit);
}

bool CheckEntries(const Entry& entry, const Matrix& X) {
  for (Eigen::Index k = 0; k < X.size(); ++k) {
    if (std::abs(X(k)) <= kernels::kMaxMagnitude) continue;
    return entry.Report("needs a finite number in row {}, column {}: no quotes, and at most 1e150.",
                        k % X.rows() + 1, k / X.rows() + 1);
  }
  return entry.valid();
}

}  // namespace

Matrix Shape::Multiple(double multiple) const {
  const Eigen::Index m = rows.count.value_or(columns.count.value_or(1));
  Matrix X = Matrix::Zero(m, columns.count.value_or(m));
  X.diagonal().setConstant(multiple);
  return X;
}

bool ReadMatrix(const Entry& entry, Matrix& X, const Shape& shape) {
  if (entry.stated()) X = ParseMatrix(entry, shape);
  const auto& [rows, columns, flat] = shape;
  const bool transposed = rows.count && rows.Fits(X.cols()) && columns.Fits(X.rows());
  const char* advice = "";
  if (transposed) advice = " Did you mean its transpose? Text that ends in ]' is transposed.";
  if (entry.is_text() && X.size() == 1) advice = " A multiple of I is a number without quotes.";
  if (X.size() == 0 || !CheckSize(entry, X.rows(), "row", rows, advice)) return false;
  if (!CheckSize(entry, X.cols(), "column", columns, advice)) return false;
  if (flat != Shape::kDiagonal || X.rows() == X.cols()) return CheckEntries(entry, X);
  return entry.Report("is {} by {}, but must be square.", X.rows(), X.cols());
}

bool ReadMatrix(const Entry& entry, std::optional<Matrix>& X, const Shape& shape) {
  if (entry.stated()) X.emplace();
  return X && (ReadMatrix(entry, *X, shape) || entry.Report("is empty."));
}

bool ReadStack(const Entry& entry, Stacked& stack) {
  const auto holds_lists = [](const Entry& list) {
    return list.is_list() && list.Element(0).is_list();
  };
  if (holds_lists(entry) && holds_lists(entry.Element(0))) {
    std::vector<double> entries;
    Shape shape{{}, {}, Shape::kRow};
    for (std::size_t i = 0; i < entry.size(); ++i) {
      const RowMajorMatrix X = ParseMatrix(entry.Element(i), shape);
      if (!shape.rows.Fits(X.rows()) || !shape.columns.Fits(X.cols())) {
        return entry.Report("is a stack, but its matrix {} has another shape than the first.", i);
      }
      shape.rows.count = X.rows();
      shape.columns.count = X.cols();
      entries.insert(entries.end(), X.data(), X.data() + X.size());
    }
    stack = {std::move(entries), *shape.rows.count, *shape.columns.count};
    entry.Select(0);
  }
  const auto is_finite = [](double x) { return std::abs(x) <= kernels::kMaxMagnitude; };
  const auto bad = std::ranges::find_if_not(stack.entries(), is_finite);
  if (bad == stack.entries().end()) return !stack.empty();
  return entry.Report(
      "needs finite numbers of at most 1e150, but entry {} of its stack has another.",
      (bad - stack.entries().begin()) / (stack.rows() * stack.cols()));
}

bool ReadVector(const Entry& entry, Vector& v, const Extent& size) {
  if (entry.stated()) {
    const Extent columns = entry.is_number() && entry.number() != 0 ? Extent() : size;
    const Matrix X = ParseMatrix(entry, {{.count = 1}, columns, Shape::kRow});
    if (X.rows() > 1 && X.cols() > 1) entry.Report("is a matrix, but must be a flat list.");
    v = X.reshaped();
  }
  return v.size() > 0 && CheckSize(entry, v.size(), "entry", size) && CheckEntries(entry, v);
}

bool ReadSemidefinite(const Entry& entry, Matrix& X, const Extent& size) {
  if (!ReadMatrix(entry, X, {size, size})) return entry.ReportMissing();
  const auto size_of = [&](Eigen::Index i) {
    return std::sqrt(std::max(std::abs(X(i, i)), 1e-150));
  };
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    for (Eigen::Index j = i + 1; j < X.rows(); ++j) {
      if (std::abs(X(i, j) - X(j, i)) <= kSingleRoundOff * size_of(i) * size_of(j)) continue;
      return entry.Report("is not symmetric: entry ({0}, {1}) is {2}, but entry ({1}, {0}) is {3}.",
                          i + 1, j + 1, X(i, j), X(j, i));
    }
  }
  X = Symmetrized(X);
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    if (X(i, i) >= 0) continue;
    return entry.Report("is not positive semidefinite: entry ({0}, {0}) is {1}.", i + 1, X(i, i));
  }
  return MakeSemidefinite(X) || entry.Report("is not positive semidefinite.");
}

}  // namespace regretta::study
