#include "engine/model/regime.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"
#include "engine/model/directions.h"
#include "engine/model/normalized_loop.h"
#include "engine/model/sensitivity.h"

namespace regretta {
namespace {

using Eigen::Index;

constexpr Index kChangesTriedFirst = 16;

// The parameters that are not zero, as normalized plant changes [vec A_i; vec B_i] of unit norm. In
// Kronecker form they are those of a single row of the plant, which stands for every row.
struct UnitChanges {
  std::optional<KroneckerForm> form;
  Matrix columns;
  std::vector<Index> parameters;  // which one each column is
  std::vector<double> norms;      // before scaling
  std::vector<Index> zeros;       // the other parameters
  bool disjoint = true;           // no entry of A or B depends on two parameters
  bool known_input = true;        // B depends on none

  [[nodiscard]] int repeats() const { return form ? static_cast<int>(form->parameters.rows()) : 1; }
};

// The plant change whose vec([A B]) is the column. It may be a single row.
Plant ChangeOf(const Vector& column, const NormalizedLoop& loop) {
  const Matrix& K = loop.lqr().K;
  const Index width = K.cols() + K.rows();
  return Plant::Split(Reshaped(column, column.size() / width, width), K.cols());
}

UnitChanges NormalizeParameters(const Family& family, const NormalizedLoop& loop) {
  UnitChanges unit;
  unit.form = KroneckerFormOf(family);
  const Index count = family.dimension() / unit.repeats();
  unit.columns.resize(family.nominal.Joined().size() / unit.repeats(), count);
  Vector uses = Vector::Zero(unit.columns.rows());
  for (Index i = 0; i < count; ++i) {
    const Plant change = unit.form ? Plant::Split(unit.form->selection.row(i), family.states())
                                   : family.parameters[i];
    const Vector column = Vec((unit.form ? loop.OfRows(change) : loop.Of(change)).Joined());
    const double norm = column.blueNorm();
    if (norm == 0) {
      unit.zeros.push_back(i);
      continue;
    }
    unit.columns.col(std::ssize(unit.norms)) = column / norm;
    unit.parameters.push_back(i);
    unit.norms.push_back(norm);
    uses += Vec(change.Joined()).cwiseAbs().cwiseSign();
    unit.known_input = unit.known_input && change.B.isZero(0);
  }
  unit.columns = Matrix(unit.columns.leftCols(std::ssize(unit.norms)));
  unit.disjoint = uses.maxCoeff() <= 1;
  return unit;
}

// The columns vec(Zv)/k.
Matrix Visibility(const Matrix& changes, const NormalizedLoop& loop) {
  const Matrix& K = loop.lqr().K;
  Matrix Z(changes.rows() / (K.cols() + K.rows()) * K.cols(), changes.cols());
  for (Index i = 0; i < Z.cols(); ++i) {
    Z.col(i) = Vec(ChangeOf(changes.col(i), loop).ClosedLoop(K)) / loop.amplification();
  }
  return Z;
}

// The columns vec(B[v]'PF), which are DK[v] for an invisible v (37). A change of a single row is
// put where it does the most harm.
Matrix Harm(const Matrix& changes, const UnitChanges& unit, const NormalizedLoop& loop) {
  const Matrix PF = loop.lqr().P * loop.lqr().F;
  if (unit.form) return SpectralNorm(PF) * changes.bottomRows(loop.lqr().K.rows());
  Matrix harm(loop.lqr().K.size(), changes.cols());
  for (Index i = 0; i < harm.cols(); ++i) {
    harm.col(i) = Vec(ChangeOf(changes.col(i), loop).B.transpose() * PF);
  }
  return harm;
}

// A few orthonormal changes of the whole plant, each a scattered mixture of the orthonormal
// `rows`. Unless DK vanishes on all such changes, it does not vanish on these.
Matrix MixedRows(const Matrix& rows, int states) {
  const int dimension = states * static_cast<int>(rows.cols());
  const int count = std::min<int>(dimension, kChangesTriedFirst);
  return OrthonormalBasis(VecColumns(ScatteredDirections(dimension, count), [&](const Vector& v) {
    return Reshaped(v, states, rows.cols()) * rows.transpose();
  }));
}

// The norm of DK/k on orthonormal changes, or on the first few of them if that exceeds `enough`.
double GainSensitivity(Matrix changes, const UnitChanges& unit, const NormalizedLoop& loop,
                       double enough) {
  if (unit.form) changes = MixedRows(changes, unit.repeats());
  const auto norm_on_first = [&](Index count) {
    std::vector<Plant> plants(count);
    for (Index i = 0; i < count; ++i) plants[i] = ChangeOf(changes.col(i), loop);
    const Matrix identity = Matrix::Identity(loop.Q().rows(), loop.Q().cols());
    return SpectralNorm(GainDerivatives(loop, plants, identity)) / loop.amplification();
  };
  const double first = norm_on_first(std::min(changes.cols(), kChangesTriedFirst));
  if (first > enough || changes.cols() <= kChangesTriedFirst) return first;
  return norm_on_first(changes.cols());
}

// The answer at one tolerance. Directions are combinations of the unit changes.
struct Decision {
  Regime regime = Regime::kBounded;
  Matrix redundant;
  Matrix hidden;  // invisible, but not redundant
  Margins margins;
  std::vector<double> close_calls;  // values that were kept but are below the loose tolerance

  Index Rank(const Svd& svd, double tolerance, Gap& gap) {
    const Vector& values = svd.values;
    const Index rank = svd.Rank(tolerance);
    if (rank > 0) gap.smallest_kept = values[rank - 1];
    if (rank < values.size()) gap.largest_dropped = values[rank];
    for (const double value : values) Exceeds(value, tolerance);
    return rank;
  }

  bool Exceeds(double value, double tolerance) {
    if (value > tolerance && value <= kLooseRankTolerance) close_calls.push_back(value);
    // What cannot be computed is not known to vanish.
    return value > tolerance || std::isnan(value);
  }
};

// An orthonormal basis of the plant changes. Parameters on separate entries are independent,
// however nearly parallel the coordinates make them, so they need no test.
Orthonormalized DropRedundant(const UnitChanges& unit, double tolerance, Decision& decision) {
  decision.redundant.resize(unit.columns.cols(), 0);
  if (unit.disjoint) return Orthonormalize(unit.columns);
  const Svd svd = RightSvd(unit.columns);
  const Index rank = decision.Rank(svd, tolerance, decision.margins.redundancy);
  decision.redundant = svd.V.rightCols(svd.V.cols() - rank);
  Matrix T = svd.V.leftCols(rank) * svd.values.head(rank).cwiseInverse().asDiagonal();
  return {unit.columns * T, std::move(T)};
}

// With B known, Zv = A[v], and every singular value of Z/k is 1/k. A few directions then settle the
// regime, which spares a family with many entries of A every decomposition.
std::optional<Decision> DecideForKnownInput(const UnitChanges& unit, const NormalizedLoop& loop,
                                            double enough) {
  const Index count = unit.columns.cols();
  const double visibility = 1 / loop.amplification();
  if (unit.form || !unit.known_input || !unit.disjoint || count == 0 || visibility <= enough)
    return {};
  const double sensitivity =
      GainSensitivity(OrthonormalBasis(unit.columns.leftCols(std::min(count, kChangesTriedFirst))),
                      unit, loop, enough);
  if (sensitivity <= enough) return {};
  Decision decision;
  decision.regime = Regime::kLogarithmic;
  decision.redundant = decision.hidden = Matrix(count, 0);
  decision.margins.visibility.smallest_kept = visibility;
  decision.margins.gain_sensitivity = sensitivity;
  return decision;
}

Decision Decide(const UnitChanges& unit, const NormalizedLoop& loop, double tolerance) {
  const double enough = std::max(tolerance, kLooseRankTolerance);
  if (std::optional<Decision> quick = DecideForKnownInput(unit, loop, enough)) return *quick;

  Decision decision;
  Margins& margins = decision.margins;
  const auto [changes, T] = DropRedundant(unit, tolerance, decision);
  const Svd svd = RightSvd(Visibility(changes, loop));
  const Index rank = decision.Rank(svd, tolerance, margins.visibility);
  const Matrix hidden = svd.V.rightCols(svd.V.cols() - rank);
  decision.hidden = T * hidden;
  if (hidden.cols() > 0) {
    margins.harm = SpectralNorm(Harm(changes * hidden, unit, loop));
    if (decision.Exceeds(*margins.harm, tolerance)) {
      decision.regime = Regime::kSqrt;
      return decision;
    }
  }
  margins.gain_sensitivity = GainSensitivity(changes, unit, loop, enough);
  if (decision.Exceeds(*margins.gain_sensitivity, tolerance))
    decision.regime = Regime::kLogarithmic;
  return decision;
}

// A span of combinations of the unit changes, as vectors of the user's parameters. A parameter of
// tiny effect gets a huge coefficient, which would drown the others and magnify round-off. So the
// basis is first rotated to keep such parameters out of as many vectors as it can, and is cleared
// of round-off.
Matrix InUserParameters(const Matrix& span, const UnitChanges& unit) {
  constexpr double kCleared = 1e-13;
  const Vector inverse_norms =
      Eigen::Map<const Vector>(unit.norms.data(), span.rows()).cwiseInverse();
  Matrix basis = OrthonormalBasis(span);
  basis = basis * OrthonormalBasis(basis.transpose() * inverse_norms.asDiagonal());
  Matrix vectors = Matrix::Zero(std::ssize(unit.parameters) + std::ssize(unit.zeros), basis.cols());
  for (Index k = 0; k < basis.cols(); ++k) {
    for (Index i = 0; i < basis.rows(); ++i) {
      if (std::abs(basis(i, k)) > kCleared)
        vectors(unit.parameters[i], k) = basis(i, k) * inverse_norms[i];
    }
    vectors.col(k) /= vectors.col(k).blueNorm();
  }
  return vectors;
}

// Signs each column so that its largest entry is positive, and leaves it alone if round-off would
// decide that. Adding zero clears negative zeros.
Matrix Oriented(Matrix basis) {
  for (Index k = 0; k < basis.cols(); ++k) {
    const double sign = basis.col(k).maxCoeff() < -(1 - 1e-9) * basis.col(k).minCoeff() ? -1 : 1;
    basis.col(k) = sign * basis.col(k).array() + 0.0;
  }
  return basis;
}

void MapSubspaces(const Decision& decision, const UnitChanges& unit, Structure& structure) {
  const Matrix combined = InUserParameters(decision.redundant, unit);
  Matrix zeros = Matrix::Zero(combined.rows(), std::ssize(unit.zeros));
  for (Index k = 0; k < zeros.cols(); ++k) zeros(unit.zeros[k], k) = 1;

  const Matrix invisible = OrthonormalBasis(
      SideBySide(zeros, InUserParameters(SideBySide(decision.redundant, decision.hidden), unit)));
  const Matrix redundant = Oriented(OrthonormalBasis(SideBySide(zeros, combined)));
  const Matrix hidden = invisible * OrthonormalComplement(invisible.transpose() * redundant);
  structure.visible_space = Subspace(Oriented(OrthonormalComplement(invisible)), unit.form);
  structure.hidden_space = Subspace(Oriented(hidden), unit.form);
  structure.redundant_space = Subspace(redundant, unit.form);
}

Vector MostHarmful(const Subspace& hidden, const UnitChanges& unit, const NormalizedLoop& loop) {
  Matrix combinations(unit.columns.cols(), hidden.factor().cols());
  for (Index i = 0; i < combinations.rows(); ++i) {
    combinations.row(i) = unit.norms[i] * hidden.factor().row(unit.parameters[i]);
  }
  const Vector mixture = RightSvd(Harm(unit.columns, unit, loop) * combinations).V.leftCols(1);
  Vector rows = Vector::Ones(1);
  if (unit.form) {
    rows = RightSvd(loop.lqr().F.transpose() * loop.lqr().P * loop.states().to).V.leftCols(1);
  }
  return Oriented(hidden.At(Vec(rows * mixture.transpose())));
}

std::optional<Borderline> DecideLoosely(const Decision& first, const UnitChanges& unit,
                                        const NormalizedLoop& loop, bool observable) {
  if (first.close_calls.empty()) return std::nullopt;
  const Decision second = Decide(unit, loop, kLooseRankTolerance);
  if (second.regime == first.regime && second.redundant.cols() == first.redundant.cols() &&
      second.hidden.cols() == first.hidden.cols()) {
    return std::nullopt;
  }
  Borderline borderline;
  if (observable) borderline.regime = second.regime;
  borderline.redundant_dimension =
      static_cast<int>(std::ssize(unit.zeros) + second.redundant.cols());
  borderline.invisible_dimension =
      borderline.redundant_dimension + unit.repeats() * static_cast<int>(second.hidden.cols());
  borderline.singular_values = first.close_calls;
  std::ranges::sort(borderline.singular_values);
  return borderline;
}

}  // namespace

std::string_view NameOf(std::optional<Regime> regime) {
  constexpr std::array<std::string_view, 3> kNames{"bounded", "logarithmic", "sqrt"};
  return regime ? kNames.at(static_cast<std::size_t>(*regime)) : "none";
}

Structure AnalyzeStructure(const Family& family, const Lqr& lqr,
                           std::optional<double> rank_tolerance) {
  const NormalizedLoop loop(family, lqr);
  const UnitChanges unit = NormalizeParameters(family, loop);
  Structure structure;
  structure.tolerance = rank_tolerance.value_or(kRankTolerance);
  const Decision decision = Decide(unit, loop, structure.tolerance);

  structure.observable = IsObservable(family.nominal.A, family.Q);
  if (structure.observable) structure.regime = decision.regime;
  structure.controller_identifiable = decision.regime != Regime::kSqrt;
  structure.margins = decision.margins;
  if (!rank_tolerance)
    structure.borderline = DecideLoosely(decision, unit, loop, structure.observable);
  MapSubspaces(decision, unit, structure);
  if (!structure.controller_identifiable) {
    structure.harmful_direction = MostHarmful(structure.hidden_space, unit, loop);
  }
  return structure;
}

int DimensionBound(const Family& family, const Lqr& lqr, double tolerance) {
  const NormalizedLoop loop(family, lqr);
  const auto rank = static_cast<int>(RightSvd(loop.plant().A).Rank(tolerance));
  return family.inputs() * (family.states() - rank);
}

}  // namespace regretta
