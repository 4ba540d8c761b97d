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
using Complex = std::complex<double>;

constexpr double kRoundOff = 1e-12;
constexpr double kNoPath = -std::numeric_limits<double>::infinity();

bool IsSquareAndFinite(const Matrix& X) { return X.rows() == X.cols() && X.allFinite(); }

Matrix WithUnitColumns(Matrix X) {
  for (Index k = 0; k < X.cols(); ++k) {
    if (const double norm = X.col(k).blueNorm(); norm > 0) X.col(k) /= norm;
  }
  return X;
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
  if (n > 0) reached.B = WithUnitColumns(std::move(reached.B));
  return {std::move(reached), plant.A(out, out)};
}

// The orthogonal staircase: split off the states that the input drives, let those drive the rest,
// and repeat. What is left of A is its uncontrollable block.
Matrix UncontrollableBlock(Plant plant) {
  const double coupling_tolerance = kRoundOff * plant.A.norm();
  double tolerance = kRoundOff * plant.B.norm();
  while (plant.A.rows() > 0) {
    const Matrix driven = Range(plant.B, tolerance);
    if (driven.cols() == 0) break;
    const Matrix rest = OrthonormalComplement(driven);
    const Matrix rows = rest.transpose() * plant.A;
    plant = {rows * rest, rows * driven};
    tolerance = coupling_tolerance;
  }
  return plant.A;
}

// The modes whose left eigenvector is orthogonal to B. A long staircase amplifies round-off until
// it misses these, while this test misses repeated modes, which the staircase finds.
std::vector<Complex> OrthogonalModes(const Plant& plant) {
  const Modes modes = ModesOf(plant.A.transpose());
  if (modes.values.size() == 0) return {};
  const Matrix inputs = plant.B.transpose() * modes.vectors;
  std::vector<Complex> orthogonal;
  for (Index k = 0, parts = 0; k < modes.values.size(); k += parts) {
    parts = modes.values[k].imag() == 0 ? 1 : 2;
    const double size = modes.vectors.middleCols(k, parts).norm();
    if (inputs.middleCols(k, parts).norm() <= kRoundOff * size)
      orthogonal.push_back(modes.values[k]);
  }
  return orthogonal;
}

struct ComputedMode {
  Complex eigenvalue;
  double error = 0;

  [[nodiscard]] double LargestModulus() const { return std::abs(eigenvalue) + error; }
};

// Empty if the plant is controllable.
std::optional<ComputedMode> LargestUncontrollableMode(const Plant& plant) {
  constexpr double kLargestError = 1e-8;
  const auto [reached, unreached] = SplitByReach(plant);
  std::vector<ComputedMode> modes;
  if (reached.A.size() > 0) {
    const double error = std::min(kLargestError, kRoundOff * reached.A.squaredNorm());
    for (const Complex eigenvalue : OrthogonalModes(reached)) modes.push_back({eigenvalue, error});
    const Matrix block = UncontrollableBlock(reached);
    if (block.size() > 0) modes.push_back({DominantEigenvalue(block), error});
  }
  if (unreached.size() > 0) modes.push_back({DominantEigenvalue(unreached), kRoundOff});
  if (modes.empty()) return std::nullopt;
  return std::ranges::max(modes, {}, &ComputedMode::LargestModulus);
}

// The plant whose uncontrollable modes are those that the cost does not see. Q has the null space
// of its square root, and a root would turn round-off of 1e-16 into 1e-8.
Plant DualPlant(const Matrix& A, const Matrix& Q) {
  return {A.transpose(), Symmetrized(Q) * UnitDiagonalScales(Q).asDiagonal()};
}

// The moduli of the entries of the v with v'[A − λI, B] = 0, by its real and imaginary parts.
Vector LeftNullShape(const Plant& plant, Complex eigenvalue) {
  const Index n = plant.A.rows();
  const Index m = plant.B.cols();
  const Matrix inputs = WithUnitColumns(plant.B);
  Matrix pencil = Matrix::Zero(2 * n, 2 * (n + m));
  for (const Index part : {0, 1}) {
    pencil.block(part * n, part * n, n, n) = plant.A;
    pencil.block(part * n, 2 * n + part * m, n, m) = inputs;
  }
  for (Index i = 0; i < n; ++i) {
    pencil(i, i) = pencil(n + i, n + i) = plant.A(i, i) - eigenvalue.real();
    pencil(n + i, i) = eigenvalue.imag();
    pencil(i, n + i) = -eigenvalue.imag();
  }
  return Reshaped(RightSvd(pencil.transpose()).V.rightCols(1), n, 2).rowwise().norm();
}

}  // namespace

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

bool MakeSemidefinite(Matrix& X) {
  if (IsPositiveSemidefinite(X)) return true;
  const Vector size = X.diagonal().cwiseSqrt();
  const Matrix sizes = size * size.transpose();
  // This also fails for a NaN, and so for a negative entry on the diagonal.
  if (!(X.array().abs() <= (1 + kSingleRoundOff) * sizes.array()).all()) return false;
  const Matrix scaled = (sizes.array() > 0).select(X.array() / sizes.array(), 0);
  if (!scaled.allFinite()) return false;
  const auto [values, vectors] = DecomposeSymmetric(scaled);
  if (values[0] < -kSingleRoundOff) return false;
  const Matrix root = vectors * values.cwiseMax(0).cwiseSqrt().asDiagonal();
  X = Gram(root.transpose()).cwiseProduct(sizes);
  return true;
}

std::optional<Mode> UnstabilizableMode(const Plant& plant) {
  const std::optional<ComputedMode> mode = LargestUncontrollableMode(plant);
  if (!mode || mode->LargestModulus() < 1) return std::nullopt;
  return Mode{mode->eigenvalue, LeftNullShape(plant, mode->eigenvalue)};
}

std::optional<Mode> UndetectableMode(const Matrix& A, const Matrix& Q) {
  if (IsPositiveDefinite(Q)) return std::nullopt;
  return UnstabilizableMode(DualPlant(A, Q));
}

bool IsStabilizable(const Plant& plant) {
  return plant.A.allFinite() && plant.B.allFinite() && !UnstabilizableMode(plant);
}

bool IsDetectable(const Matrix& A, const Matrix& Q) {
  return A.allFinite() && Q.allFinite() && !UndetectableMode(A, Q);
}

bool IsObservable(const Matrix& A, const Matrix& Q) {
  return A.allFinite() && Q.allFinite() &&
         (IsPositiveDefinite(Q) || !LargestUncontrollableMode(DualPlant(A, Q)));
}

}  // namespace regretta
