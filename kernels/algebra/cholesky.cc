#include "kernels/algebra/cholesky-inl.h"

#include <array>
#include <utility>

#include "kernels/algebra/spectrum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace {

template <int N>
HWY_NOINLINE void FactorBlock(const View<Lanes>& block, const View<Lanes>& left, Target upper,
                              Lanes* pivots, Mask& doubtful) {
  doubtful = doubtful | cholesky::Factor<N>(block, left, upper, pivots);
}

// The Moore-Penrose inverse. An eigenvalue is 0 if it is below 1e-12 of the diagonal's weight along
// its eigenvector.
Matrix PseudoInverse(const Matrix& a) {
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

}  // namespace

Cholesky::Cholesky(const View<Lanes>& a) : upper_(a.rows, a.rows), pivots_(a.rows, 1) {
  static constexpr auto kByHeight = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{FactorBlock<K + 1>...};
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

Matrix SolveSemidefinite(const Matrix& a, const View<Lanes>& b) {
  const Cholesky cholesky(a);
  Matrix x = cholesky.Solve(b);
  if (!Any(cholesky.doubtful())) return x;
  return Select(cholesky.doubtful(), PseudoInverse(a) * b, x);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
