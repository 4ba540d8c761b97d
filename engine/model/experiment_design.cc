#include "engine/model/experiment_design.h"

#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "engine/model/decompositions.h"
#include "engine/model/lyapunov.h"

namespace regretta {
namespace {

using Eigen::Index;

// A column for each square block of X, in column-major order.
Matrix BlocksAsColumns(const Matrix& X, Index size) {
  const Index count = X.rows() / size;
  Matrix columns(size * size, count * count);
  for (Index s = 0; s < count; ++s) {
    for (Index r = 0; r < count; ++r) {
      Matrix::Map(&columns(0, s * count + r), size, size) = X.block(r * size, s * size, size, size);
    }
  }
  return columns;
}

// I + I(M).
Matrix PrecisionAfter(const ParameterGroup& group, const Matrix& M) {
  const Matrix& G = group.scores;
  Matrix GM(G.rows(), G.cols());
  for (Index first = 0; first < G.cols(); first += M.rows()) {
    GM.middleCols(first, M.rows()) = G.middleCols(first, M.rows()) * M;
  }
  return Matrix::Identity(G.rows(), G.rows()) + GM * G.transpose();
}

}  // namespace

// The search minimizes cost + μ·barrier. The cost is NaN outside the constraints.
struct ExperimentDesign::Point {
  Vector y;
  double cost = std::numeric_limits<double>::quiet_NaN();
  double barrier = 0;                  // −ln det M − ln(L − price'y)
  Matrix root = {};                    // Cholesky's factor of M
  std::vector<Matrix> whitening = {};  // the inverse of that of each group's precision
};

struct ExperimentDesign::Derivatives {
  Vector gradient;
  Matrix hessian;
};

ExperimentDesign::ExperimentDesign(const PerturbedLoop& loop, std::vector<ParameterGroup> groups)
    : groups_(std::move(groups)) {
  const Index n = loop.B.rows();
  const Index k = n + loop.B.cols();
  const Matrix step = SideBySide(loop.F, loop.B);
  // Row by row, so that the free entries come last.
  place_.resize(k, k);
  std::vector<Matrix> forcing{loop.W, loop.x0 * loop.x0.transpose()};
  const Index entries = k * (k + 1) / 2;
  const Index free = entries - n * (n + 1) / 2;
  price_ = Vector::Zero(free);
  for (Index a = 0, next = 0; a < k; ++a) {
    for (Index b = 0; b <= a; ++b) {
      place_(a, b) = place_(b, a) = static_cast<int>(next++);
      if (a < n) continue;
      const Matrix outer = step.col(a) * step.col(b).transpose();
      price_[std::ssize(forcing) - 2] = a == b ? 1 : 0;
      forcing.push_back(a == b ? outer : Matrix(2 * Symmetrized(outer)));
    }
  }

  const std::vector<Matrix> solved =
      SolveLyapunov(loop.F, forcing).value_or(std::vector(forcing.size(), NotANumber(n, n)));
  rest_ = start_ = Matrix::Zero(k, k);
  rest_.topLeftCorner(n, n) = solved[0];
  start_.topLeftCorner(n, n) = solved[1];
  moves_ = Matrix::Zero(entries, free);
  moves_.bottomRows(free).setIdentity();
  for (Index j = 0; j < free; ++j) {
    for (Index a = 0; a < n; ++a) {
      for (Index b = 0; b <= a; ++b) moves_(place_(a, b), j) = solved[j + 2](a, b);
    }
  }
}

double ExperimentDesign::FirstCost() const {
  double cost = 0;
  for (const ParameterGroup& group : groups_) cost += group.loss_root.squaredNorm();
  return cost;
}

ExperimentDesign::Point ExperimentDesign::At(Vector y) const {
  Point point{std::move(y)};
  const Vector moved = moves_ * point.y;
  const Matrix M = t_ * rest_ + start_ + place_.unaryExpr([&](int i) { return moved[i]; });
  const double unspent = L_ - price_.dot(point.y);
  std::optional<Matrix> root = Cholesky(M);
  if (!root || !(unspent > 0)) return point;
  point.root = *std::move(root);
  point.barrier = -2 * point.root.diagonal().array().log().sum() - std::log(unspent);
  point.cost = 0;
  for (const ParameterGroup& group : groups_) {
    point.whitening.push_back(Whitening(PrecisionAfter(group, M)));
    point.cost += (point.whitening.back() * group.loss_root).squaredNorm();
  }
  return point;
}

// With C = (I + I(M))⁻¹, T_rs = G_r' C G_s and U_rs = G_r' CHC G_s, the cost has the derivatives
//
//   −Σ tr(U_rr X)    and    2 Σ tr(U_rs' X T_rs Y)
//
// along changes X and Y of M. Those of −ln det M are −tr(M⁻¹X) and tr(M⁻¹X M⁻¹Y).
ExperimentDesign::Derivatives ExperimentDesign::DerivativesAt(const Point& point, double mu) const {
  const Index k = rest_.rows();
  const Matrix M_inverse = Gram(InvertLower(point.root));
  Matrix first = -mu * M_inverse;
  Matrix Ts = Vec(M_inverse);
  Matrix Us = mu * Ts;
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    const Matrix Y = point.whitening[g] * groups_[g].scores;
    const Matrix Z = (point.whitening[g] * groups_[g].loss_root).transpose() * Y;
    const Matrix U = Gram(Z);
    for (Index r = 0; r < U.rows(); r += k) first -= U.block(r, r, k, k);
    Us = SideBySide(Us, 2 * BlocksAsColumns(U, k));
    Ts = SideBySide(Ts, BlocksAsColumns(Gram(Y), k));
  }

  // tr(U' X T Y) = Σ U_ba X_bc T_ce Y_ea.
  const Matrix pairs = Us * Ts.transpose();
  Vector gradient = Vector::Zero(moves_.rows());
  Matrix hessian = Matrix::Zero(moves_.rows(), moves_.rows());
  for (Index e = 0; e < k; ++e) {
    for (Index c = 0; c < k; ++c) {
      gradient[place_(c, e)] += first(c, e);
      for (Index a = 0; a < k; ++a) {
        const int* rows = &place_(0, c);
        const double* terms = &pairs(a * k, e * k + c);
        double* column = &hessian(0, place_(a, e));
        for (Index b = 0; b < k; ++b) column[rows[b]] += terms[b];
      }
    }
  }
  const Vector spending = price_ / (L_ - price_.dot(point.y));
  return {moves_.transpose() * gradient + mu * spending,
          moves_.transpose() * hessian * moves_ + mu * (spending * spending.transpose())};
}

// Newton's method. The barrier has k + 1 terms, so at its centre the cost is at most (k + 1)·μ
// above the least. That is the given share of the cost.
ExperimentDesign::Point ExperimentDesign::Centred(Point point, double share) const {
  constexpr int kMostSteps = 200;
  constexpr double kCentred = 0.1;  // the squared Newton decrement, over μ
  constexpr double kLeastStep = 1e-9;
  for (int i = 0; i < kMostSteps && point.cost > 0; ++i) {
    const double mu = share * point.cost / static_cast<double>(rest_.rows() + 1);
    const auto [gradient, hessian] = DerivativesAt(point, mu);
    const Matrix whitening = Whitening(hessian);
    const Vector whitened = whitening * gradient;
    const double decrement = whitened.squaredNorm();
    if (decrement < kCentred * mu) return point;

    const Vector direction = -(whitening.transpose() * whitened);
    for (double size = 1;; size /= 2) {
      if (size < kLeastStep) return {point.y};
      Point next = At(point.y + size * direction);
      const double fall = point.cost - next.cost + mu * (point.barrier - next.barrier);
      if (!(fall > 0.1 * size * decrement)) continue;
      point = std::move(next);
      break;
    }
  }
  return {point.y};
}

double ExperimentDesign::LeastCost(double t, double L) {
  t_ = t;
  L_ = L;
  Point point = last_.size() > 0 ? At(L * last_) : Point();
  // White noise that spends half of L is always feasible.
  if (std::isnan(point.cost)) point = Centred(At(L / (2 * price_.sum()) * price_), 0.3);
  point = Centred(std::move(point), 0.03);
  last_ = point.y / L;
  return Centred(std::move(point), 0.001).cost;
}

}  // namespace regretta
