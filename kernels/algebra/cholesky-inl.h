// Symmetric positive semidefinite systems in lanes. Every test of size is against the diagonal, so
// the units of the variables do not matter.
#if defined(REGRETTA_ALGEBRA_CHOLESKY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_CHOLESKY_INL_H
#undef REGRETTA_ALGEBRA_CHOLESKY_INL_H
#else
#define REGRETTA_ALGEBRA_CHOLESKY_INL_H
#endif

#include <array>
#include <utility>

#include "kernels/algebra/product-inl.h"
#include "kernels/algebra/spectrum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

namespace cholesky {

// Factors a block on the diagonal of A, given what the rows above have `left` of it. Returns the
// lanes in which a pivot is small. No pivot waits for a square root.
template <int N>
HWY_INLINE Mask Factor(const View<Lanes> block, const View<Lanes> left, const Target upper,
                       Lanes* pivots) {
  Mask doubtful = NoLane();
  for (int p = 0; p < kParts; ++p) {
    Register x[N][N];
    Unrolled<N * N>([&](int e) REGRETTA_INLINE_LAMBDA {
      if (e / N <= e % N) x[e / N][e % N] = (&left(e / N, 0))[e % N].part[p];
    });
    Unrolled<N>([&](int k) REGRETTA_INLINE_LAMBDA {
      const Register diagonal = block(k, k).part[p];
      doubtful.part[p] = reg::Or(doubtful.part[p], reg::Le(x[k][k], reg::Set(1e-6) * diagonal));
      const RegisterMask lost = reg::Le(x[k][k], reg::Set(1e-15) * diagonal);
      const Register reciprocal = reg::IfThenElse(lost, reg::Set(0), reg::Set(1) / x[k][k]);
      const Register root = upper.Row(k)[k].part[p] = reg::Sqrt(reciprocal);
      pivots[k].part[p] = reg::IfThenElse(lost, reg::Set(0), x[k][k]);
      Unrolled<N>([&](int i) REGRETTA_INLINE_LAMBDA {
        if (i <= k) return;
        upper.Row(k)[i].part[p] = root * x[k][i];
        const Register multiplier = reciprocal * x[k][i];
        Unrolled<N>([&](int j) REGRETTA_INLINE_LAMBDA {
          if (j >= i) x[i][j] = reg::NegMulAdd(multiplier, x[k][j], x[i][j]);
        });
      });
    });
  }
  return doubtful;
}

template <int N>
HWY_NOINLINE void FactorBlock(const View<Lanes>& block, const View<Lanes>& left, Target upper,
                              Lanes* pivots, Mask& doubtful) {
  doubtful = doubtful | Factor<N>(block, left, upper, pivots);
}

}  // namespace cholesky

// A = L L', with a lower triangular L. A pivot L_ii² that is lost in round-off counts as 0.
class Cholesky {
 public:
  // Reads the upper triangle only. The entries of each of its rows must be adjacent.
  explicit Cholesky(const View<Lanes>& a) : upper_(a.rows, a.rows), pivots_(a.rows, 1) {
    static constexpr auto kByHeight = []<int... K>(std::integer_sequence<int, K...>) {
      return std::array{cholesky::FactorBlock<K + 1>...};
    }
    (std::make_integer_sequence<int, kHighestPanel>());
    for (int first = 0, end = 0; first < a.rows; first = end) {
      const int height = NextPanel(a.rows - first);
      end += height;
      const View<Lanes> block = a.Block(first, first, height, height);
      const View<Lanes> above = upper_.Block(0, first, first, height);
      if (first > 0)
        SubtractProduct(block, above.T(), above, upper_.From(first, first), Shape::kSymmetric);
      kByHeight[height - 1](block, first > 0 ? upper_.Block(first, first, height, height) : block,
                            upper_.From(first, first), &pivots_(first, 0), doubtful_);
      if (end == a.rows) break;
      Substitute(upper_.Block(0, first, end, height).T(), a.Block(first, end, height, a.rows - end),
                 upper_.From(0, end));
    }
  }

  // The lanes in which A may be singular.
  [[nodiscard]] const Mask& doubtful() const { return doubtful_; }

  // The lanes in which every pivot is positive.
  [[nodiscard]] Mask definite() const {
    Mask positive = !NoLane();
    for (int i = 0; i < pivots_.rows; ++i) positive = positive & (0 < pivots_(i, 0));
    return positive;
  }

  [[nodiscard]] Lanes Determinant() const {
    Lanes product = 1;
    for (int i = 0; i < pivots_.rows; ++i) product = product * pivots_(i, 0);
    return product;
  }

  [[nodiscard]] const Lanes& ReciprocalRoot(int i) const { return upper_(i, i); }  // 1/L_ii

  // L⁻¹ B.
  [[nodiscard]] Matrix SolveLower(const View<Lanes>& b) const {
    const bool in_place = !HasReadableRows(b);
    Matrix x = in_place ? Matrix(b) : Matrix(b.rows, b.cols);
    Substitute(upper_.T(), in_place ? x : b, x.From(0, 0));
    return x;
  }

  // A⁻¹ B.
  [[nodiscard]] Matrix Solve(const View<Lanes>& b) const { return ColourInverse(SolveLower(b)); }

  // L ξ, which has covariance A if ξ has covariance I.
  [[nodiscard]] Matrix Colour(const View<Lanes>& xi) const {
    const int n = xi.rows;
    Matrix root = Matrix::Zero(n, n);
    for (int k = 0; k < n; ++k) {
      root.Place(k, k, upper_.Block(k, k, 1, n - k));
      root(k, k) = Sqrt(pivots_(k, 0));
    }
    return root.T() * xi;
  }

  // L⁻ᵀ ξ, which has covariance A⁻¹.
  [[nodiscard]] Matrix ColourInverse(Matrix xi) const {
    // Counted from the last row and column, the upper triangle is a lower one.
    const int n = xi.rows;
    if (n == 0) return xi;
    Substitute({&upper_(n - 1, n - 1), n, n, -n, -1}, {&xi(n - 1, 0), n, xi.cols, -xi.cols, 1},
               {&xi(n - 1, 0), -xi.cols});
    return xi;
  }

 private:
  Matrix upper_;   // L', with reciprocals on the diagonal
  Matrix pivots_;  // L_ii²
  Mask doubtful_ = NoLane();
};

// For code that works on a Square too.
inline Cholesky CholeskyOf(const Matrix& a) { return Cholesky(a); }

// The Moore-Penrose inverse. An eigenvalue is 0 if it is below 1e-12 of the diagonal's weight along
// its eigenvector.
inline Matrix PseudoInverse(const Matrix& a) {
  const auto [values, vectors] = SpectrumOf(a);
  Matrix scaled = vectors;
  for (int k = 0; k < a.rows; ++k) {
    Lanes weight = 0;
    for (int i = 0; i < a.rows; ++i)
      weight = MulAdd(vectors(i, k) * vectors(i, k), a(i, i), weight);
    const Lanes reciprocal = Select(values(k, 0) <= 1e-12 * weight, 0, 1 / values(k, 0));
    for (int i = 0; i < a.rows; ++i) scaled(i, k) = scaled(i, k) * reciprocal;
  }
  return SymmetricProduct(scaled, vectors.T());
}

// A⁺ B. The eigenvalues are computed only if some lane needs them.
inline Matrix SolveSemidefinite(const Matrix& a, const View<Lanes>& b) {
  const Cholesky cholesky(a);
  Matrix x = cholesky.Solve(b);
  if (!Any(cholesky.doubtful())) return x;
  return Select(cholesky.doubtful(), PseudoInverse(a) * b, x);
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
