#include "engine/model/information.h"

#include <cmath>
#include <limits>
#include <vector>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/sensitivity.h"

namespace regretta {
namespace {

// W^(−½) on the user's states. `Sigma` is normalized. A singular W is first raised by a tiny share
// of Σ, as a pseudo-inverse would ignore the states that tell the most.
Matrix NoiseWeight(const Matrix& W, const Coordinates& states, const Matrix& Sigma) {
  constexpr double kFloor = 1e-9;
  if (IsPositiveDefinite(W)) return Whitening(W);
  Matrix raised = states.Covariance(W) + kFloor * Sigma;
  // Some states may get no noise even in the long run.
  raised.diagonal().array() += Sigma.isZero(0) ? 1 : 1e-3 * kFloor * Sigma.diagonal().mean();
  return SolveLower(ForgivingCholesky(raised), states.to);
}

// A family to first order about its nominal plant, under optimal feedback and stationary noise. It
// gives the factors of H and I.
struct LocalModel {
  LocalModel(const Family& family, const Lqr& lqr, const Matrix& W, const Subspace& directions)
      : loop(family, lqr),
        single_rows(directions.form().has_value()),
        noise_root(loop.states().States(SemidefiniteRoot(W))) {
    const Matrix noise = loop.states().Covariance(W);
    const Matrix Sigma =
        SolveLyapunov(loop.lqr().F, noise).value_or(NotANumber(W.rows(), W.cols()));
    state_root = SemidefiniteRoot(Sigma);
    const Matrix weight = single_rows ? Matrix::Ones(1, 1) : NoiseWeight(W, loop.states(), Sigma);
    for (const Plant& change : directions.FactorChanges(family)) {
      changes.push_back(single_rows ? loop.OfRows(change) : loop.Of(change));
      // The rows are weighted before any mixing, as those of a sampled W differ by powers of the
      // step.
      weighted_changes.push_back(loop.OfRows({weight * change.A, weight * change.B}));
    }
  }

  // The columns vec(W^(−½)·Z·Σ^½), whose Gram matrix is the information I.
  [[nodiscard]] Matrix Scores() const {
    return VecColumns(weighted_changes, [&](const Plant& change) -> Matrix {
      return change.ClosedLoop(loop.lqr().K) * state_root;
    });
  }

  // H, in the directions that the columns of T make of the changes. Mixing them first avoids
  // squaring a condition number.
  [[nodiscard]] Matrix LossMatrix(const Matrix& T) const {
    if (changes.empty()) return {};
    return single_rows ? LossMatrixOfRows(T) : Gram(GainDerivatives(loop, changes, state_root) * T);
  }

  // For Z = x·r' and B[v] = x·b', and with y = F'Px, equations (35) and (36) give
  //
  //   DK = b·y' + B'Px·r' + Σ_p B'F_p' (r·y' + y·r') F_p F.
  //
  // So DK·Σ^½ = U(r, b)·V(y)' + U(y, B'Px)·V(r)', where U and V have a column for each term F_p and
  // one more. That is two thin products for each parameter, in place of a Lyapunov equation.
  [[nodiscard]] Matrix LossMatrixOfRows(const Matrix& T) const {
    const Lqr& lqr = loop.lqr();
    const Matrix& B = loop.plant().B;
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
        factors[j] = {U, state_root.transpose() * V};
      }
      return factors;
    };
    const Matrix r = VecColumns(changes, [&](const Plant& row) { return row.ClosedLoop(lqr.K); });
    const Matrix b = VecColumns(changes, [](const Plant& row) { return row.B; });
    const std::vector<Factors> rows = factors_of(r * T, b * T);
    const Matrix Px = lqr.P * noise_root;

    Matrix H = Matrix::Zero(T.cols(), T.cols());
    for (const Factors& x : factors_of(lqr.F.transpose() * Px, B.transpose() * Px)) {
      H += Gram(VecColumns(rows, [&](const Factors& row) -> Matrix {
        return row.U * x.V.transpose() + x.U * row.V.transpose();
      }));
    }
    return H;
  }

  NormalizedLoop loop;
  bool single_rows;
  Matrix noise_root, state_root;  // of W and of Σ, normalized
  // Each is a normalized (A[v], B[v]), or in Kronecker form a single row of one. Such a row stands
  // for the nx changes that put it along the columns of W^½, so W drops out of its information.
  std::vector<Plant> changes;
  std::vector<Plant> weighted_changes;  // by W^(−½)
};

bool ExcitesEveryState(const LocalModel& model) {
  const Vector variances = SymmetricEigenvalues(Gram(model.state_root));
  return variances.minCoeff() > 1e-13 * variances.maxCoeff();
}

// The E with covariance E'E for FCE's estimate from one step, in the directions that the columns of
// T make of `visible`. Its left inverse (15) weighs the entries alike in the user's coordinates.
Matrix FceErrorFactor(const Family& family, const Lqr& lqr, const Matrix& W,
                      const Subspace& visible, const LocalModel& model, const Matrix& T) {
  const Matrix L = VecColumns(visible.FactorChanges(family),
                              [&](const Plant& change) { return change.ClosedLoop(lqr.K); });
  auto [basis, inverse] = Orthonormalize(L * T);  // (LT)⁺ = inverse·basis'
  const Matrix left = visible.form() ? Matrix::Ones(1, 1) : Matrix(SemidefiniteRoot(W).transpose());
  const Matrix right = Solve(model.state_root, model.loop.states().to).transpose();
  for (Eigen::Index i = 0; i < basis.cols(); ++i) {
    basis.col(i) = Vec(left * Reshaped(basis.col(i), left.rows(), right.rows()) * right);
  }
  return basis * inverse.transpose();
}

}  // namespace

std::optional<double> NoiseInformation(kernels::Law law, double degrees) {
  switch (law) {
    case kernels::Law::kGaussian:
      return 1;
    case kernels::Law::kLaplace:
      return 2;
    case kernels::Law::kStudentT:
      // (ν + 1)/(ν + 3) at unit scale, where the variance is ν/(ν − 2).
      return (1 - 2 / (degrees + 3)) / (1 - 2 / degrees);
    case kernels::Law::kUniform:
    case kernels::Law::kRademacher:
    case kernels::Law::kRecorded:
      break;
  }
  return std::nullopt;
}

Matrix FisherInformation(const Family& family, const Lqr& lqr, const Matrix& W, double j) {
  const Subspace axes(Matrix::Identity(family.dimension(), family.dimension()));
  return j * Gram(LocalModel(family, lqr, W, axes).Scores());
}

// On an invisible direction, S·DK = B[v]'PF (37).
double HiddenLoss(const Family& family, const Lqr& lqr, const Matrix& W, const Structure& structure,
                  const Vector& shape) {
  if (structure.controller_identifiable) return 0;
  const LocalModel model(family, lqr, W, structure.hidden_space);
  const Matrix to_input = ForgivingCholesky(lqr.S).transpose() * shape.asDiagonal();
  const Matrix scores = VecColumns(
      model.weighted_changes, [&](const Plant& change) -> Matrix { return change.B * to_input; });

  Matrix harm = model.loop.lqr().P * model.loop.lqr().F * model.state_root;
  if (structure.hidden_space.form()) {
    harm = Matrix::Constant(1, 1, (model.noise_root.transpose() * harm).norm());
  }
  const Matrix D = VecColumns(
      model.changes, [&](const Plant& change) -> Matrix { return change.B.transpose() * harm; });
  return (D * Orthonormalize(scores).T).squaredNorm();
}

double Slopes::Fce(double growth) const { return trace_hc * growth / std::log(growth); }

double Slopes::PooledFce(double growth) const { return trace_hi * (growth - 1) / std::log(growth); }

// An estimate from an epoch of N steps has the squared error tr C/N, and that epoch ends at
// T = N·γ/(γ − 1).
double Slopes::FceOnset(double growth, double radius) const {
  return trace_c / (radius * radius) * growth / (growth - 1);
}

// Pooled data hold several gains, whose differences act as exploration. That keeps the loss below
// its limit for as long as exploring pays.
double Slopes::PooledFceOnset(double radius) const {
  return trace_i_inverse / (radius * radius) + exploration_horizon;
}

// The work is done in the directions in which I is the identity.
Slopes PredictSlopes(const Family& family, const Lqr& lqr, const Subspace& visible,
                     const Matrix& W) {
  constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
  if (visible.dimension() == 0) return {};
  const LocalModel model(family, lqr, W, visible);
  const bool definite = IsPositiveDefinite(W);
  if (!definite && !ExcitesEveryState(model))
    return {kUndefined, kUndefined, kUndefined, kUndefined, kUndefined};

  const Matrix scores = model.Scores();
  const Matrix T = Orthonormalize(scores).T;
  const Matrix H = model.LossMatrix(T);
  // If L is square, FCE's estimate is the efficient one.
  const Matrix C = definite && scores.rows() == scores.cols()
                       ? Matrix::Identity(T.rows(), T.cols())
                       : Gram(FceErrorFactor(family, lqr, W, visible, model, T));
  const double rows = visible.form() ? W.trace() : 1;
  // Input noise of total size e costs e·nu, and leaves the loss T·tr(H (T·I + e·J)⁻¹) over T steps.
  // Its derivative at e = 0 changes sign at the exploration horizon.
  const Matrix J =
      Gram(VecColumns(model.weighted_changes, [](const Plant& change) { return change.B; }) * T);
  Slopes slopes{.trace_hc = H.cwiseProduct(C).sum(),
                .trace_hi = H.trace(),
                .trace_c = rows * Gram(T).cwiseProduct(C).sum(),
                .trace_i_inverse = rows * T.squaredNorm(),
                .exploration_horizon = H.cwiseProduct(J).sum() / family.inputs()};
  if (!definite) slopes.trace_hi = slopes.trace_i_inverse = slopes.exploration_horizon = kUndefined;
  return slopes;
}

}  // namespace regretta
