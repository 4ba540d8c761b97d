#include "engine/describe/direction_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace regretta {
namespace {

using Eigen::Index;

constexpr double kNegligibleWeight = 1e-13;  // relative to the largest
constexpr Index kShownTerms = 4;
constexpr Index kShownVectors = 6;

// The first of the largest entries, so that round-off does not break a tie.
Index LeadingEntry(const Vector& v) {
  const double nearly_largest = (1 - 1e-9) * v.cwiseAbs().maxCoeff();
  Index i = 0;
  while (std::abs(v[i]) < nearly_largest) ++i;
  return i;
}

// Gauss-Jordan elimination on the columns, which come back in the order of their pivots.
std::vector<Vector> EchelonForm(Matrix basis) {
  std::vector<std::pair<Index, Index>> pivots;
  for (Index k = 0; k < basis.cols(); ++k) {
    const Index row = LeadingEntry(basis.col(k));
    basis.col(k) /= double{basis(row, k)};
    for (Index other = 0; other < basis.cols(); ++other) {
      const double weight = basis(row, other);
      if (other != k && weight != 0) basis.col(other) -= weight * basis.col(k);
    }
    pivots.emplace_back(row, k);
  }
  std::ranges::sort(pivots);
  std::vector<Vector> vectors;
  vectors.reserve(pivots.size());
  for (const auto& [row, k] : pivots) {
    const auto is_term = [](double weight) { return std::abs(weight) > kNegligibleWeight; };
    const Vector v = basis.col(k);
    vectors.emplace_back(*std::find_if(v.begin(), v.end(), is_term) < 0 ? Vector(-v) : v);
  }
  return vectors;
}

}  // namespace

std::string DescribeDirection(const Vector& v, const std::vector<std::string>& names) {
  const double noise = kNegligibleWeight * v.lpNorm<Eigen::Infinity>();
  std::vector<Index> terms;
  for (Index i = 0; i < v.size(); ++i) {
    if (std::abs(v[i]) > noise) terms.push_back(i);
  }
  // One more term is no longer than the note that it was left out.
  const Index omitted = std::ssize(terms) > kShownTerms + 1 ? std::ssize(terms) - kShownTerms : 0;
  std::ranges::stable_sort(terms,
                           [&](Index i, Index k) { return std::abs(v[i]) > std::abs(v[k]); });
  terms.resize(terms.size() - omitted);
  std::ranges::sort(terms);

  std::string text;
  for (const Index i : terms) {
    if (!text.empty()) {
      text += v[i] < 0 ? " - " : " + ";
    } else if (v[i] < 0) {
      text += '-';
    }
    const std::string weight = fmt::format("{:.4g}", std::abs(v[i]));
    if (weight != "1") text += weight + ' ';
    text += i < std::ssize(names) ? names[i] : fmt::format("theta{}", i + 1);
  }
  if (omitted > 0) text += fmt::format(" + ({} more)", omitted);
  return text.empty() ? "0" : text;
}

std::vector<std::string> DescribeSubspace(const Matrix& basis,
                                          const std::vector<std::string>& names) {
  if (basis.cols() == 0) return {"none"};
  if (basis.cols() == basis.rows() && basis.cols() > kShownVectors) return {"every direction"};
  std::vector<std::string> lines;
  for (const Vector& v : EchelonForm(basis)) {
    if (std::ssize(lines) == kShownVectors) {
      lines.push_back(fmt::format("and {} more (see --json)", basis.cols() - kShownVectors));
      break;
    }
    lines.push_back(DescribeDirection(v, names));
  }
  return lines;
}

}  // namespace regretta
