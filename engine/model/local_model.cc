#include "engine/model/local_model.h"

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/sensitivity.h"

namespace regretta {
namespace {

// W^(−½) on the user's states. `Sigma` is normalized.
Matrix NoiseWeight(const Matrix& W, const Coordinates& states, const Matrix& Sigma) {
  constexpr double kFloor = 1e-9;
  if (IsPositiveDefinite(W)) return Whitening(W);
  Matrix raised = states.Covariance(W) + kFloor * Sigma;
  // Some states may get no noise even in the long run.
  raised.diagonal().array() += Sigma.isZero(0) ? 1 : 1e-3 * kFloor * Sigma.diagonal().mean();
  return SolveLower(ForgivingCholesky(raised), states.to);
}

}  // namespace

LocalModel::LocalModel(const Family& family, const Lqr& lqr, const Matrix& W,
                       const Subspace& directions)
    : loop_(family, lqr),
      single_rows_(directions.form().has_value()),
      noise_root_(loop_.states().States(SemidefiniteRoot(W))) {
  const Matrix noise = loop_.states().Covariance(W);
  const Matrix Sigma = SolveLyapunov(loop_.lqr().F, noise).value_or(NotANumber(W.rows(), W.cols()));
  state_root_ = SemidefiniteRoot(Sigma);
  const Matrix weight = single_rows_ ? Matrix::Ones(1, 1) : NoiseWeight(W, loop_.states(), Sigma);
  for (const Plant& change : directions.FactorChanges(family)) {
    changes_.push_back(single_rows_ ? loop_.OfRows(change) : loop_.Of(change));
    // The rows are weighted before any mixing, as those of a sampled W differ by powers of the
    // step.
    weighted_changes_.push_back(loop_.OfRows({weight * change.A, weight * change.B}));
  }
}

Matrix LocalModel::Scores() const {
  return VecColumns(weighted_changes_, [&](const Plant& change) -> Matrix {
    return change.ClosedLoop(loop_.lqr().K) * state_root_;
  });
}

Matrix LocalModel::LossMatrix(const Matrix& T) const {
  if (changes_.empty()) return {};
  return single_rows_ ? LossMatrixOfRows(T)
                      : Gram(GainDerivatives(loop_, changes_, state_root_) * T);
}

// For Z = x·r' and B[v] = x·b', and with y = F'Px, equations (35) and (36) give
//
//   DK = b·y' + B'Px·r' + Σ_p B'F_p' (r·y' + y·r') F_p F.
//
// So DK·Σ^½ = U(r, b)·V(y)' + U(y, B'Px)·V(r)', where U and V have a column for each term F_p and
// one more. That is two thin products for each parameter, in place of a Lyapunov equation.
Matrix LocalModel::LossMatrixOfRows(const Matrix& T) const {
  const Lqr& lqr = loop_.lqr();
  const Matrix& B = loop_.plant().B;
  const std::vector<Matrix> terms = LyapunovTerms(lqr.F);
  const Eigen::Index count = std::ssize(terms);
  struct Factors {
    Matrix U;
    Matrix V;
  };
  const auto factors_of = [&](const Matrix& vectors, const Matrix& inputs) {
    std::vector<Factors> factors(vectors.cols());
    for (Eigen::Index j = 0; j < vectors.cols(); ++j) {
      Matrix images(B.rows(), count);
      for (Eigen::Index p = 0; p < count; ++p)
        images.col(p) = terms[p].transpose() * vectors.col(j);
      const Matrix U = SideBySide(B.transpose() * images, inputs.col(j));
      const Matrix V = SideBySide(lqr.F.transpose() * images, vectors.col(j));
      factors[j] = {U, state_root_.transpose() * V};
    }
    return factors;
  };
  const Matrix r = VecColumns(changes_, [&](const Plant& row) { return row.ClosedLoop(lqr.K); });
  const Matrix b = VecColumns(changes_, [](const Plant& row) { return row.B; });
  const std::vector<Factors> rows = factors_of(r * T, b * T);
  const Matrix Px = lqr.P * noise_root_;

  Matrix H = Matrix::Zero(T.cols(), T.cols());
  for (const Factors& x : factors_of(lqr.F.transpose() * Px, B.transpose() * Px)) {
    H += Gram(VecColumns(rows, [&](const Factors& row) -> Matrix {
      return row.U * x.V.transpose() + x.U * row.V.transpose();
    }));
  }
  return H;
}

}  // namespace regretta
