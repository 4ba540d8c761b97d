#include "engine/model/assumptions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "engine/model/decompositions.h"

namespace regretta {
namespace {

using Eigen::Index;

constexpr double kRoundOff = 1e-12;
constexpr double kNoPath = -std::numeric_limits<double>::infinity();

bool IsSquareAndFinite(const Matrix& X) { return X.rows() == X.cols() && X.allFinite(); }

// 1/√|X_ii|, and 0 where the diagonal is.
Vector UnitDiagonalScales(const Matrix& X) {
  return X.diagonal().unaryExpr([](double x) { return x == 0 ? 0 : 1 / std::sqrt(std::abs(x)); });
}

// Whether the eigenvalues of X, scaled to a unit diagonal, all exceed `bound`.
bool ScaledEigenvaluesExceed(const Matrix& X, double bound) {
  const Vector scales = UnitDiagonalScales(X);
  Matrix scaled = scales.asDiagonal() * Symmetrized(X) * scales.asDiagonal();
  scaled.diagonal().array() -= bound;
  return Cholesky(scaled).has_value();
}

Matrix LogMagnitudes(const Matrix& X) {
  return X.unaryExpr([](double x) { return x == 0 ? kNoPath : std::log2(std::abs(x)); });
}

// One step along the heaviest edge into each node: y_i = max_k (weights_ik + x_k).
Vector HeaviestStep(const Matrix& weights, const Vector& x) {
  Vector y = Vector::Constant(x.size(), kNoPath);
  for (Index k = 0; k < x.size(); ++k) y = y.array().max(weights.col(k).array() + x[k]);
  return y;
}

// The largest mean weight of a cycle, or 0 if that is more, by Karp's theorem. Changing the units
// of the states leaves it as it is.
double HeaviestCycle(const Matrix& weights) {
  const Index n = weights.rows();
  std::vector<Vector> walks{Vector::Zero(n)};
  for (Index k = 0; k < n; ++k) walks.push_back(HeaviestStep(weights, walks.back()));
  double heaviest = 0;
  for (Index i = 0; i < n; ++i) {
    if (walks[n][i] == kNoPath) continue;
    double mean = std::numeric_limits<double>::infinity();
    for (Index k = 0; k < n; ++k) {
      mean = std::min(mean, (walks[n][i] - walks[k][i]) / static_cast<double>(n - k));
    }
    heaviest = std::max(heaviest, mean);
  }
  return heaviest;
}

// log2 of the strongest chain of entries that leads from an input to each state.
Vector LogReach(const Plant& plant) {
  Matrix weights = LogMagnitudes(plant.A);
  weights.array() -= HeaviestCycle(weights);
  Vector reach = Vector::Constant(weights.rows(), kNoPath);
  for (Index k = 0; k < plant.B.cols(); ++k) reach = reach.cwiseMax(LogMagnitudes(plant.B.col(k)));
  for (Index k = 1; k < reach.size(); ++k) reach = reach.cwiseMax(HeaviestStep(weights, reach));
  return reach;
}

// The states that some chain of entries reaches, each in the unit of its reach, with inputs of unit
// norm; and the block of A on the other states.
struct ReachSplit {
  Plant reached;
  Matrix unreached;
};

ReachSplit SplitByReach(const Plant& plant) {
  const Vector reach = LogReach(plant);
  std::vector<Index> in;
  std::vector<Index> out;
  for (Index i = 0; i < reach.size(); ++i) (reach[i] == kNoPath ? out : in).push_back(i);

  const auto n = static_cast<Index>(in.size());
  const auto unit = [&](Index i) { return static_cast<int>(std::floor(reach[in[i]])); };
  Plant reached{Matrix(n, n), Matrix(n, plant.B.cols())};
  for (Index i = 0; i < n; ++i) {
    for (Index k = 0; k < n; ++k) {
      reached.A(i, k) = std::ldexp(plant.A(in[i], in[k]), unit(k) - unit(i));
    }
    for (Index k = 0; k < plant.B.cols(); ++k) {
      reached.B(i, k) = std::ldexp(plant.B(in[i], k), -unit(i));
    }
  }
  for (Index k = 0; n > 0 && k < plant.B.cols(); ++k) {
    const double norm = reached.B.col(k).blueNorm();
    if (norm > 0) reached.B.col(k) /= norm;
  }
  return {std::move(reached), plant.A(out, out)};
}

// The orthogonal staircase: split off the states that the input drives, let those drive the rest,
// and repeat. What is left of A is its uncontrollable block.
Matrix UncontrollableBlock(Plant plant) {
  const double coupling_tolerance = kRoundOff * plant.A.norm();
  double tolerance = kRoundOff * plant.B.norm();
  while (plant.A.rows() > 0) {
    const Svd svd = ThinSvd(plant.B);
    const Matrix driven = svd.U.leftCols((svd.values.array() > tolerance).count());
    if (driven.cols() == 0) break;
    const Matrix rest = OrthonormalComplement(driven);
    const Matrix rows = rest.transpose() * plant.A;
    plant = {rows * rest, rows * driven};
    tolerance = coupling_tolerance;
  }
  return plant.A;
}

// The moduli of the modes whose left eigenvector is orthogonal to B. A long staircase amplifies
// round-off until it misses these, while this test misses repeated modes, which the staircase
// finds.
std::vector<double> OrthogonalModes(const Plant& plant) {
  const Modes modes = ModesOf(plant.A.transpose());
  const Matrix real = plant.B.transpose() * Matrix(modes.vectors.real());
  const Matrix imaginary = plant.B.transpose() * Matrix(modes.vectors.imag());
  std::vector<double> moduli;
  for (Index k = 0; k < modes.values.size(); ++k) {
    if (std::hypot(real.col(k).norm(), imaginary.col(k).norm()) <= kRoundOff) {
      moduli.push_back(std::abs(modes.values[k]));
    }
  }
  return moduli;
}

// The largest modulus of an uncontrollable mode, raised by its possible error. Empty if none is.
std::optional<double> LargestUncontrollableMode(const Plant& plant) {
  constexpr double kLargestError = 1e-8;
  const auto [reached, unreached] = SplitByReach(plant);
  std::vector<double> moduli;
  if (reached.A.size() > 0) {
    moduli = OrthogonalModes(reached);
    const Matrix block = UncontrollableBlock(reached);
    if (block.size() > 0) moduli.push_back(SpectralRadius(block));
    const double error = std::min(kLargestError, kRoundOff * reached.A.squaredNorm());
    for (double& modulus : moduli) modulus += error;
  }
  if (unreached.size() > 0) moduli.push_back(SpectralRadius(unreached) + kRoundOff);
  if (moduli.empty()) return std::nullopt;
  return std::ranges::max(moduli);
}

// Q has the null space of its square root, and a root would turn round-off of 1e-16 into 1e-8.
std::optional<double> LargestUnobservableMode(const Matrix& A, const Matrix& Q) {
  if (IsPositiveDefinite(Q)) return std::nullopt;
  return LargestUncontrollableMode(
      {A.transpose(), Symmetrized(Q) * UnitDiagonalScales(Q).asDiagonal()});
}

}  // namespace

bool IsSymmetric(const Matrix& X) {
  if (!IsSquareAndFinite(X)) return false;
  for (Index i = 0; i < X.rows(); ++i) {
    for (Index k = 0; k < i; ++k) {
      const double diagonal = std::sqrt(std::abs(X(i, i))) * std::sqrt(std::abs(X(k, k)));
      const double scale = std::max(diagonal, std::abs(X(i, k)));
      if (std::abs(X(i, k) - X(k, i)) > kRoundOff * scale) return false;
    }
  }
  return true;
}

bool IsPositiveSemidefinite(const Matrix& X) {
  if (!IsSquareAndFinite(X)) return false;
  for (Index i = 0; i < X.rows(); ++i) {
    if (X(i, i) == 0 && !(X.col(i) + X.row(i).transpose()).isZero(0)) return false;
  }
  return ScaledEigenvaluesExceed(X, -kRoundOff);
}

bool IsPositiveDefinite(const Matrix& X) {
  return IsSquareAndFinite(X) && ScaledEigenvaluesExceed(X, kRoundOff);
}

bool IsStabilizable(const Plant& plant) {
  return plant.A.allFinite() && plant.B.allFinite() &&
         LargestUncontrollableMode(plant).value_or(0) < 1;
}

bool IsDetectable(const Matrix& A, const Matrix& Q) {
  return A.allFinite() && Q.allFinite() && LargestUnobservableMode(A, Q).value_or(0) < 1;
}

bool IsObservable(const Matrix& A, const Matrix& Q) {
  return A.allFinite() && Q.allFinite() && !LargestUnobservableMode(A, Q).has_value();
}

}  // namespace regretta
