#include "engine/study/check_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/assumptions.h"
#include "engine/study/wording.h"

namespace regretta::study {
namespace {

bool Contains(const Range& range, double value) {
  if (range.takes_inf && std::isinf(value) && value > 0) return true;
  return range.open ? value > range.low && value < range.high
                    : value >= range.low && value <= range.high;
}

bool IsTame(double value) { return std::abs(value) <= kMaxMagnitude; }

std::string Untamed(double value, std::string_view place) {
  return fmt::format("has {} {}. Each entry must be a finite number, at most {} in size.", value,
                     place, kMaxMagnitude);
}

bool Fits(Eigen::Index count, const Extent& extent) {
  return !extent.count || count == *extent.count;
}

std::string Misfit(Eigen::Index count, std::string_view noun, const Extent& extent,
                   const std::string& key) {
  const Eigen::Index needed = extent.count.value_or(0);
  const std::string expected =
      noun == extent.noun ? std::to_string(needed) : Counted(needed, extent.noun);
  return fmt::format("has {}, but {} has {}. {} needs one {} for each {}.", Counted(count, noun),
                     extent.owner, expected, key.substr(key.rfind('.') + 1), noun, extent.unit);
}

// Names the pair of entries that differ most, relative to the diagonal.
std::string Asymmetry(const Matrix& X) {
  Eigen::Index row = 0;
  Eigen::Index column = 1;
  double worst = 0;
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    for (Eigen::Index j = i + 1; j < X.cols(); ++j) {
      const double gap = std::abs(X(i, j) - X(j, i)) / std::sqrt(std::abs(X(i, i) * X(j, j)));
      if (gap > worst) {
        worst = gap;
        row = i;
        column = j;
      }
    }
  }
  return fmt::format("is not symmetric: entry ({0}, {1}) is {2}, but entry ({1}, {0}) is {3}.",
                     row + 1, column + 1, X(row, column), X.transpose()(row, column));
}

std::string Indefiniteness(const Matrix& X, Sign sign) {
  const bool definite = sign == Sign::kDefinite;
  const std::string_view claim =
      definite ? "is not positive definite" : "is not positive semidefinite";
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    if (X(i, i) < 0 || (definite && X(i, i) == 0)) {
      return fmt::format("{0}: entry ({1}, {1}) is {2}.", claim, i + 1, X(i, i));
    }
  }
  return fmt::format("{}: it {}.", claim,
                     IsPositiveSemidefinite(X) ? "is singular" : "has a negative eigenvalue");
}

}  // namespace

bool CheckRange(double value, const Range& range, const std::string& key, Mistakes& mistakes) {
  if (Contains(range, value)) return true;
  const bool huge = range.high == kMaxMagnitude && value >= kMaxMagnitude;
  const std::string bound =
      fmt::format("below {}{}", range.high, range.takes_inf ? ", or inf" : "");
  mistakes.Add(key, fmt::format("is {}, but must be {}.", value, huge ? bound : range.text));
  return false;
}

bool CheckRange(std::int64_t count, const Range& range, const std::string& key,
                Mistakes& mistakes) {
  if (Contains(range, static_cast<double>(count))) return true;
  mistakes.Add(key, fmt::format("is {}, but must be {}.", count, range.text));
  return false;
}

bool CheckName(std::string_view name, const std::string& key, Mistakes& mistakes) {
  if (std::none_of(name.begin(), name.end(), IsControl)) return true;
  mistakes.Add(key, fmt::format("is {}, which holds a control character. To keep a backslash, as "
                                "in LaTeX, put the text in single quotes.",
                                Quoted(name)));
  return false;
}

bool CheckExtent(Eigen::Index count, std::string_view noun, const Extent& extent,
                 const std::string& key, Mistakes& mistakes) {
  if (Fits(count, extent)) return true;
  mistakes.Add(key, Misfit(count, noun, extent, key));
  return false;
}

bool CheckMatrix(const Matrix& X, const Extent& rows, const Extent& columns, const std::string& key,
                 Mistakes& mistakes) {
  if (!Fits(X.rows(), rows) || !Fits(X.cols(), columns)) {
    std::string message = Fits(X.rows(), rows) ? Misfit(X.cols(), "column", columns, key)
                                               : Misfit(X.rows(), "row", rows, key);
    if (Fits(X.cols(), rows) && Fits(X.rows(), columns)) {
      message += " Did you mean its transpose? A MATLAB string that ends in ]' is transposed.";
    }
    mistakes.Add(key, message);
    return false;
  }
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    for (Eigen::Index j = 0; j < X.cols(); ++j) {
      if (IsTame(X(i, j))) continue;
      mistakes.Add(key, Untamed(X(i, j), fmt::format("in row {}, column {}", i + 1, j + 1)));
      return false;
    }
  }
  return true;
}

bool CheckVector(const Vector& v, const Extent& entries, const std::string& key,
                 Mistakes& mistakes) {
  if (!CheckExtent(v.size(), "entry", entries, key, mistakes)) return false;
  for (Eigen::Index i = 0; i < v.size(); ++i) {
    if (IsTame(v(i))) continue;
    mistakes.Add(key, Untamed(v(i), fmt::format("as entry {}", i + 1)));
    return false;
  }
  return true;
}

bool CheckSymmetric(Matrix& X, const Extent& size, Sign sign, const std::string& key,
                    Mistakes& mistakes) {
  if (!mistakes.IsSound(key) || !CheckMatrix(X, size, size, key, mistakes)) return false;
  // Only a plant that is itself at fault leaves the size open.
  if (X.rows() > std::max(kMaxStates, kMaxInputs)) return false;
  if (X.rows() != X.cols()) {
    mistakes.Add(key, fmt::format("is {} by {}, but must be square.", X.rows(), X.cols()));
  } else if (!IsSymmetric(X)) {
    mistakes.Add(key, Asymmetry(X));
  } else if (!(sign == Sign::kDefinite ? IsPositiveDefinite(X) : IsPositiveSemidefinite(X))) {
    mistakes.Add(key, Indefiniteness(X, sign));
  } else {
    X = Matrix((X + X.transpose()) / 2);
    return true;
  }
  return false;
}

}  // namespace regretta::study
