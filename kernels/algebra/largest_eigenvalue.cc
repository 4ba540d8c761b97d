// The largest eigenvalue of a symmetric matrix in lanes, at a small part of the spectrum's cost.
#include "kernels/algebra/spectrum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace largest_eigenvalue {

// Householder's reduction of the lower triangle to a tridiagonal matrix with the same eigenvalues.
// Leaves its diagonal in a(i, i), and the squares of the entries beside it in a(i, i − 1).
void Tridiagonalize(Matrix& a) {
  Matrix work(1, a.rows);
  Lanes* const w = work.begin();
  for (int n = a.rows - 1; n > 0; --n) {
    Lanes* const v = &a(n, 0);
    Lanes squared = 0;
    for (int j = 0; j < n; ++j) squared = MulAdd(v[j], v[j], squared);
    if (n > 1) {
      // The reflection is I − β v v', and takes the leading block to A − v w' − w v'.
      const Lanes norm = Select(v[n - 1] < 0, -1, 1) * Sqrt(squared);
      v[n - 1] = v[n - 1] + norm;
      const Lanes beta = Select(squared <= 1e-100, 0, 1 / (norm * v[n - 1]));
      Lanes along = 0;
      for (int i = 0; i < n; ++i) {
        Lanes sum = 0;
        for (int j = 0; j < n; ++j) sum = MulAdd(j < i ? a(i, j) : a(j, i), v[j], sum);
        w[i] = beta * sum;
        along = MulAdd(w[i], v[i], along);
      }
      along = 0.5 * beta * along;
      for (int i = 0; i < n; ++i) {
        w[i] = NegMulAdd(along, v[i], w[i]);
        for (int j = 0; j <= i; ++j)
          a(i, j) = NegMulAdd(v[i], w[j], NegMulAdd(w[i], v[j], a(i, j)));
      }
    }
    v[n - 1] = squared;
  }
}

struct PoleSums {
  Lanes first;   // Σ 1/(x − λ)
  Lanes second;  // Σ 1/(x − λ)²
  Mask above;    // x exceeds every λ
};

// From the pivots q of xI − T, whose product is the characteristic polynomial.
HWY_INLINE PoleSums PoleSumsAt(const Lanes& x, const Matrix& tridiagonal) {
  PoleSums sums{0, 0, !NoLane()};
  Lanes reciprocal = 0;  // 1/q
  Lanes slope = 0;       // q'/q
  Lanes curvature = 0;   // q''/q
  for (int i = 0; i < tridiagonal.rows; ++i) {
    const Lanes coupling = i == 0 ? 0 : tridiagonal(i, i - 1) * reciprocal;
    const Lanes q = x - tridiagonal(i, i) - coupling;
    reciprocal = 1 / q;
    curvature = coupling * NegMulAdd(2 * slope, slope, curvature) * reciprocal;
    slope = MulAdd(coupling, slope, 1) * reciprocal;
    sums.first = sums.first + slope;
    sums.second = MulAdd(slope, slope, sums.second - curvature);
    sums.above = sums.above & (0 < q);
  }
  return sums;
}

}  // namespace largest_eigenvalue

// Laguerre's iteration comes down to it from the norm of A.
Lanes LargestEigenvalue(const View<Lanes>& symmetric) {
  constexpr int kMaxSteps = 200;
  const double n = symmetric.rows;
  const Lanes scale = ScaleOf(symmetric);
  Matrix a = 1 / scale * symmetric;
  const Lanes norm = Sqrt(SquaredNorm(a));
  largest_eigenvalue::Tridiagonalize(a);

  Lanes x = norm;
  Mask moving = !NoLane();
  for (int k = 0; k < kMaxSteps && Any(moving); ++k) {
    const auto [first, second, above] = largest_eigenvalue::PoleSumsAt(x, a);
    // The margin keeps round-off from making the step too long where the eigenvalues are all alike.
    const Lanes spread = NegMulAdd((1 - 1e-13) * first, first, n * second);
    const Lanes step = n / (first + Sqrt((n - 1) * Abs(spread)));
    moving = moving & above & (0 < step);
    x = Select(moving, x - step, x);
    // The eigenvalue was at least `step` away, and at most first/second.
    moving = moving & (1e-14 * norm < first / second - step);
  }
  return scale * x;
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
