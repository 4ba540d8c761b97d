// Symmetric positive semidefinite systems in lanes. Every test of size is against the diagonal, so
// the units of the variables do not matter.
#pragma once

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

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

}  // namespace cholesky

// A = L L', with a lower triangular L. A pivot L_ii² that is lost in round-off counts as 0.
class Cholesky {
 public:
  // Reads the upper triangle only. The entries of each of its rows must be adjacent.
  explicit Cholesky(const View<Lanes>& a);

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
    assert(b.rows == upper_.rows);
    const bool in_place = !HasReadableRows(b);
    Matrix x = in_place ? Matrix(b) : Matrix(b.rows, b.cols);
    Substitute(upper_.T(), in_place ? x : b, x.From(0, 0));
    return x;
  }

  // L⁻¹, by blocks of columns so that the zeros above its diagonal cost little.
  [[nodiscard]] Matrix InverseRoot() const {
    constexpr int kBlock = 32;
    const int n = upper_.rows;
    Matrix x = Matrix::Identity(n);
    for (int j = 0; j < n; j += kBlock) {
      Substitute(upper_.T().Block(j, j, n - j, n - j),
                 x.Block(j, j, n - j, std::min(kBlock, n - j)), x.From(j, j));
    }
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

// A⁺ B. The eigenvalues are computed only if some lane needs them.
Matrix SolveSemidefinite(const Matrix& a, const View<Lanes>& b);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
