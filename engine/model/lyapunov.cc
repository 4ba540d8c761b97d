#include "engine/model/lyapunov.h"

#include <algorithm>
#include <cmath>

#include "engine/model/coordinates.h"
#include "engine/model/decompositions.h"
#include "engine/model/riccati.h"
#include "kernels/algebra/doubling.h"

namespace regretta {
namespace {

std::optional<std::vector<Matrix>> SmithDoubling(const Matrix& F, const std::vector<Matrix>& Ws) {
  const Matrix row_major = F.transpose();
  std::vector<Matrix> solutions(Ws.size(), Matrix(F.rows(), F.cols()));
  std::vector<kernels::LyapunovProblem> problems(Ws.size());
  for (std::size_t i = 0; i < Ws.size(); ++i) {
    problems[i] = {.F = row_major.data(), .W = Ws[i].data(), .X = solutions[i].data()};
  }
  kernels::SolveLyapunov(static_cast<int>(F.rows()), problems);
  if (!std::ranges::all_of(problems, &kernels::LyapunovProblem::solved)) return std::nullopt;
  return solutions;
}

// The solution for W = I is a cost-to-go of F', so it shows whether the squarings could cancel.
std::optional<std::vector<Matrix>> DoublingIfAccurate(const Matrix& F, std::vector<Matrix> Ws) {
  Ws.emplace_back(Matrix::Identity(F.rows(), F.cols()));
  std::optional<std::vector<Matrix>> solutions = SmithDoubling(F, Ws);
  if (!solutions || !DoublingIsAccurate(solutions->back())) return std::nullopt;
  solutions->pop_back();
  return solutions;
}

constexpr int kMaxSquarings = 62;

}  // namespace

std::optional<Matrix> SolveLyapunov(const Matrix& F, const Matrix& W) {
  std::optional<std::vector<Matrix>> solutions = SolveLyapunov(F, std::vector<Matrix>{W});
  if (!solutions) return std::nullopt;
  return std::move(solutions->front());
}

std::optional<std::vector<Matrix>> SolveLyapunov(const Matrix& F, const std::vector<Matrix>& Ws) {
  if (auto solutions = DoublingIfAccurate(F, Ws)) return solutions;
  const Coordinates schur = SchurCoordinates(F);
  std::vector<Matrix> moved = Ws;
  for (Matrix& W : moved) W = schur.Covariance(W);
  std::optional<std::vector<Matrix>> solutions = SmithDoubling(schur.Dynamics(F), moved);
  if (!solutions) return std::nullopt;
  for (Matrix& X : *solutions) X = Symmetrized(schur.from * X * schur.from.transpose());
  return solutions;
}

// The powers F^k are such terms, and a rotation among terms leaves their sum alone. By the
// Cayley-Hamilton theorem, one rotation makes all but nx of them vanish.
std::vector<Matrix> LyapunovTerms(const Matrix& F) {
  constexpr double kNegligible = 1e-15;
  const Eigen::Index n = F.rows();
  Matrix terms = Vec(Matrix::Identity(n, n));  // a column for each
  Matrix power = F;
  for (int k = 0; k < kMaxSquarings && power.squaredNorm() > kNegligible; ++k) {
    const Matrix later = power * Reshaped(terms, n, n * terms.cols());
    const Matrix doubled = SideBySide(terms, Reshaped(later, n * n, terms.cols()));
    const auto [values, vectors] = DecomposeSymmetric(Gram(doubled));
    const Eigen::Index kept = (values.array() > kNegligible * values.maxCoeff()).count();
    terms = doubled * vectors.rightCols(std::min(kept, n));
    power = power * power;
  }
  std::vector<Matrix> matrices(terms.cols());
  for (Eigen::Index p = 0; p < terms.cols(); ++p) matrices[p] = Reshaped(terms.col(p), n, n);
  return matrices;
}

// A power of norm below 1 proves that they do, and one whose trace exceeds nx that they do not.
bool PowersVanish(Matrix F) {
  for (int k = 0; k < kMaxSquarings; ++k) {
    const double squared_norm = F.squaredNorm();
    if (squared_norm < 0.99) return true;
    if (!std::isfinite(squared_norm) || std::abs(F.trace()) > static_cast<double>(F.rows())) break;
    F = F * F;
  }
  return false;
}

}  // namespace regretta
