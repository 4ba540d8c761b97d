#include "engine/model/wide_matrix.h"

namespace regretta {
namespace {

using Eigen::Index;

// The error terms below rely on each operation being rounded on its own (-ffp-contract=off).
struct Wide {
  double high;
  double low;
};

// Knuth's two-sum.
inline Wide ExactSum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

// Two halves of 26 bits, whose products are exact.
inline Wide Halves(double a) {
  constexpr double kSplitter = 0x1p27 + 1;
  const double spread = kSplitter * a;
  const double high = spread - (spread - a);
  return {high, a - high};
}

// Dekker's product. The result is not renormalized, as a sum always follows.
inline Wide Times(Wide a, Wide b) {
  const double product = a.high * b.high;
  const Wide x = Halves(a.high);
  const Wide y = Halves(b.high);
  const double error =
      (((x.high * y.high - product) + x.high * y.low) + x.low * y.high) + x.low * y.low;
  return {product, error + (a.high * b.low + a.low * b.high)};
}

inline Wide Plus(Wide a, Wide b) {
  const Wide sum = ExactSum(a.high, b.high);
  return ExactSum(sum.high, sum.low + (a.low + b.low));
}

inline Wide Minus(Wide a, Wide b) { return Plus(a, {-b.high, -b.low}); }

inline Wide Over(Wide a, Wide b) {
  const double first = a.high / b.high;
  return ExactSum(first, Minus(a, Times({first, 0}, b)).high / b.high);
}

inline Wide Entry(const WideMatrix& X, Index i, Index k) { return {X.high(i, k), X.low(i, k)}; }

inline void SetEntry(WideMatrix& X, Index i, Index k, Wide value) {
  X.high(i, k) = value.high;
  X.low(i, k) = value.low;
}

// Row `target` of X loses `factor` times row `source`, from column `first` on.
void SubtractRow(WideMatrix& X, Index target, Index source, Wide factor, Index first) {
  for (Index k = first; k < X.high.cols(); ++k) {
    SetEntry(X, target, k, Minus(Entry(X, target, k), Times(factor, Entry(X, source, k))));
  }
}

}  // namespace

WideMatrix Widened(const Matrix& X) { return {X, Matrix::Zero(X.rows(), X.cols())}; }

WideMatrix Transposed(const WideMatrix& X) { return {X.high.transpose(), X.low.transpose()}; }

WideMatrix operator+(WideMatrix X, const WideMatrix& Y) {
  for (Index k = 0; k < X.high.cols(); ++k) {
    for (Index i = 0; i < X.high.rows(); ++i) {
      SetEntry(X, i, k, Plus(Entry(X, i, k), Entry(Y, i, k)));
    }
  }
  return X;
}

WideMatrix operator-(WideMatrix X, const WideMatrix& Y) {
  return std::move(X) + WideMatrix{-Y.high, -Y.low};
}

WideMatrix operator*(const WideMatrix& X, const WideMatrix& Y) {
  const Index rows = X.high.rows();
  const Index cols = Y.high.cols();
  WideMatrix product{Matrix::Zero(rows, cols), Matrix::Zero(rows, cols)};
  for (Index k = 0; k < cols; ++k) {
    for (Index j = 0; j < X.high.cols(); ++j) {
      const Wide y = Entry(Y, j, k);
      if (y.high == 0) continue;
      for (Index i = 0; i < rows; ++i) {
        SetEntry(product, i, k, Plus(Entry(product, i, k), Times(Entry(X, i, j), y)));
      }
    }
  }
  return product;
}

WideMatrix SolveWide(WideMatrix X, WideMatrix Y) {
  const Index n = X.high.rows();
  for (Index j = 0; j < n; ++j) {
    for (Index i = j + 1; i < n; ++i) {
      const Wide factor = Over(Entry(X, i, j), Entry(X, j, j));
      SubtractRow(X, i, j, factor, j + 1);
      SubtractRow(Y, i, j, factor, 0);
    }
  }
  for (Index j = n - 1; j >= 0; --j) {
    for (Index k = 0; k < Y.high.cols(); ++k) {
      SetEntry(Y, j, k, Over(Entry(Y, j, k), Entry(X, j, j)));
    }
    for (Index i = 0; i < j; ++i) SubtractRow(Y, i, j, Entry(X, i, j), 0);
  }
  return Y;
}

}  // namespace regretta
