#include "kernels/algebra/riccati-inl.h"

#include <utility>

#include "kernels/algebra/blocks-inl.h"
#include "kernels/algebra/inverse-inl.h"
#include "kernels/algebra/square-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace riccati {

struct Solution {
  Matrix X;
  Mask solved;  // elsewhere the doubling broke down or did not settle, and X means nothing
};

// Squared Frobenius norms in the units in which P has a diagonal of ones. So each state is held to
// its own size: a test of the plain norm misses a slow mode with a small weight.
class Units {
 public:
  explicit Units(int n) : weights_(3, n) {}

  // P is base + X.
  HWY_INLINE void Set(const Matrix& base, const View<Lanes>& X) {
    for (int i = 0; i < X.rows; ++i) {
      weights_(kSize, i) = Abs(base(i, i) + X(i, i)) + 1e-300;
      weights_(kReciprocal, i) = 1 / weights_(kSize, i);
    }
  }

  HWY_INLINE Lanes OfLoop(const View<Lanes>& A) { return Norm(A, kSize, kReciprocal); }
  HWY_INLINE Lanes OfCost(const View<Lanes>& H) { return Norm(H, kReciprocal, kReciprocal); }
  HWY_INLINE Lanes OfReach(const View<Lanes>& G) { return Norm(G, kSize, kSize); }

 private:
  static constexpr int kSize = 0;
  static constexpr int kReciprocal = 1;

  HWY_INLINE Lanes Norm(const View<Lanes> a, int of_rows, int of_columns) {
    const Lanes* const row_weights = &weights_(of_rows, 0);
    Lanes* const columns = &weights_(2, 0);
    AlongRow(0, a.cols, [&](Segment s) REGRETTA_INLINE_LAMBDA {
      Entries sum = Lanes(0);
      for (int i = 0; i < a.rows; ++i)
        sum = MulAdd(row_weights[i] * s.Load(a, i), s.Load(a, i), sum);
      s.Store(sum, columns);
    });
    Lanes total = 0;
    for (int j = 0; j < a.cols; ++j) total = MulAdd(columns[j], weights_(of_columns, j), total);
    return total;
  }

  Matrix weights_;  // the third row is room to work in
};

// The squared norm of an error of 1e-16 in every entry of P, in those units.
constexpr double Negligible(int n) { return 1e-32 * n * n; }

// After a doubling, X = H + Y, where Y = D + F'Y(I + G̃Y)⁻¹F and G̃ is about G. Once D and F are
// small, that is a Lyapunov equation, whose doublings cost a third as much. This solves it in place
// of D.
template <class M>
void SumRemainder(M& D, M& F, Mask unfinished, const Lanes& D_norm, Lanes F_norm) {
  for (bool first = true;; first = false, F_norm = F_norm * F_norm) {
    unfinished = unfinished & (Negligible(D.rows) < D_norm * F_norm * F_norm);
    if (!Any(unfinished)) return;
    if (!first) F = F * F;
    const M more = SymmetricProduct(F.T(), D * F);
    if (All(unfinished)) {
      D += more;
    } else {
      D = Select(unfinished, D + more, D);
    }
  }
}

// The stabilizing solution of X = H + A'X(I + GX)⁻¹A. Doubling k covers 2^k steps of recursion
// (40). X is a correction to `base`, which sets the accuracy.
template <class M>
Solution Doubling(M A, M G, M H, const Matrix& base) {
  constexpr int kMaxDoublings = 64;
  Units units(A.rows);
  Lanes D_norm = 0;
  Lanes F_norm = 0;
  Mask solved = NoLane();
  Mask done = NoLane();
  for (int k = 1;; ++k) {
    const M inverse = Inverse((G * H).PlusDiagonal(1));
    M F = inverse * A;
    M D = SymmetricProduct(A.T(), H * F);

    const Lanes norm = SquaredNorm(F);
    if (const Mask small = (norm <= 0.02) & !done; Any(small)) {
      units.Set(base, H);
      const Mask vanished = norm <= 1e-100;
      D_norm = Select(small, Select(vanished, 0, units.OfCost(D)), D_norm);
      F_norm = Select(small, Select(vanished, 0, units.OfLoop(F)), F_norm);
      const Lanes dropped = D_norm * F_norm * Sqrt(units.OfReach(G));  // bounds F'DGDF
      const Mask linear = (F_norm <= 0.25) & (dropped * dropped <= Negligible(A.rows));
      solved = solved | (small & (vanished | linear));
    }
    done = done | solved | !(norm <= 1e300);
    if (All(done) || k == kMaxDoublings) {
      SumRemainder(D, F, solved, D_norm, F_norm);
      H += D;
      const Mask finite = IsFinite(H);
      return {Matrix(std::move(H)), solved & finite};
    }

    // A lane that is solved stays as it is, and so comes to the same D and F again.
    if (Any(solved)) {
      H = Select(solved, H, H + D);
      G = Select(solved, G, G + Congruence(A, SymmetricProduct(inverse, G)));
      A = Select(solved, A, A * F);
    } else {
      H += D;
      G += Congruence(A, SymmetricProduct(inverse, G));
      A = A * F;
    }
  }
}

// The regulator of (A, B) under the weights Q and R, given G = B R⁻¹B'.
Regulator Solve(const View<Lanes>& A, const View<Lanes>& B, Matrix Q, const View<Lanes>& R,
                Matrix G, const Matrix& base, bool convex) {
  auto [X, solved] = WithSquare(A.rows, [&]<class M>(std::type_identity<M>) HWY_ATTR {
    return Doubling(M(Matrix(A)), M(std::move(G)), M(std::move(Q)), base);
  });
  const Matrix BtX = B.T() * X;
  const Cholesky S(R + SymmetricProduct(BtX, B));
  return {{S.Solve(BtX * A), convex ? solved : solved & S.definite()}, std::move(X)};
}

}  // namespace riccati

Matrix BellmanResidual(const Matrix& F, const Matrix& K, const StageCost& cost, const Matrix& P) {
  Matrix residual = cost.Q + Congruence(K.T(), cost.R) + Congruence(F.T(), P) - P;
  if (cost.N.rows == 0) return residual;
  const Matrix cross = K.T() * cost.N;
  return residual - (cross + cross.T());
}

// Under the gain that is greedy for P0, what that gain and P0 lack is itself a regulator, whose
// weights are the residual and S. With a good guess, it starts from a stable loop, and is well
// conditioned even when control is cheap.
Regulator Lqr(const View<Lanes>& A, const View<Lanes>& B, const StageCost& cost, const Matrix& P0) {
  const int n = A.rows;
  const bool convex = cost.N.rows == 0;
  if (P0.rows == 0) {
    return riccati::Solve(A, B, Matrix(cost.Q), cost.R,
                          SymmetricProduct(B, Cholesky(cost.R).Solve(B.T())), Matrix::Zero(n, n),
                          convex);
  }
  const Matrix BtP = B.T() * P0;
  const Matrix S = cost.R + SymmetricProduct(BtP, B);
  const Matrix solved_by_S = convex ? Cholesky(S).Solve(Beside(BtP * A, B.T()))
                                    : Inverse(S) * Beside(cost.N + BtP * A, B.T());
  const Matrix greedy(solved_by_S.Cols(0, n));
  const Matrix F = A - B * greedy;
  Regulator rest = riccati::Solve(F, B, BellmanResidual(F, greedy, cost, P0), S,
                                  SymmetricProduct(B, solved_by_S.Cols(n, n)), P0, convex);
  rest.gain.K += greedy;
  rest.P += P0;
  return rest;
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
