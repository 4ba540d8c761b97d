#include "engine/model/lyapunov.h"

#include <algorithm>

#include "engine/model/decompositions.h"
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

// The products F_ik F_ki sum to tr F², which is below n for a stable F. Where they are far larger,
// as under a high gain, squaring F cancels digits and moves its eigenvalues. A triangular F is
// safe.
bool SquaringCancels(const Matrix& F) {
  constexpr double kLargeProduct = 1e3;
  return F.cwiseProduct(F.transpose()).cwiseAbs().maxCoeff() > kLargeProduct;
}

}  // namespace

std::optional<Matrix> SolveLyapunov(const Matrix& F, const Matrix& W) {
  std::optional<std::vector<Matrix>> solutions = SolveLyapunov(F, std::vector<Matrix>{W});
  if (!solutions) return std::nullopt;
  return std::move(solutions->front());
}

std::optional<std::vector<Matrix>> SolveLyapunov(const Matrix& F, const std::vector<Matrix>& Ws) {
  if (!SquaringCancels(F)) return SmithDoubling(F, Ws);
  const auto [T, from, to] = BalancedSchur(F);
  std::vector<Matrix> moved = Ws;
  for (Matrix& W : moved) W = Symmetrized(to * W * to.transpose());
  std::optional<std::vector<Matrix>> solutions = SmithDoubling(T, moved);
  if (!solutions) return std::nullopt;
  for (Matrix& X : *solutions) X = Symmetrized(from * X * from.transpose());
  return solutions;
}

std::vector<bool> AreStable(const std::vector<Matrix>& Fs) {
  if (Fs.empty()) return {};
  const Eigen::Index n = Fs.front().rows();
  const Matrix identity = Matrix::Identity(n, n);
  Matrix unused(n * n, static_cast<Eigen::Index>(Fs.size()));
  std::vector<kernels::LyapunovProblem> problems(Fs.size());
  // The kernel reads each F as its transpose, which is stable just when F is.
  for (Eigen::Index i = 0; i < unused.cols(); ++i) {
    problems[i] = {.F = Fs[i].data(), .W = identity.data(), .X = unused.col(i).data()};
  }
  kernels::SolveLyapunov(static_cast<int>(n), problems);
  std::vector<bool> stable(Fs.size());
  for (std::size_t i = 0; i < Fs.size(); ++i) stable[i] = problems[i].solved;
  return stable;
}

}  // namespace regretta
