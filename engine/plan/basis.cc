#include "engine/plan/basis.h"

#include <algorithm>
#include <map>
#include <optional>

#include "engine/model/decompositions.h"
#include "engine/plan/views.h"

namespace regretta {
namespace {

// [A B].
Matrix SideBySide(const Plant& plant) {
  return (Matrix(plant.A.rows(), plant.A.cols() + plant.B.cols()) << plant.A, plant.B).finished();
}

// What cancels in theory is left as round-off. Least squares without a ridge takes no notice of
// units, so it would fit a huge parameter to that.
template <class Rows>
void DropRoundOff(Rows&& rows, double size) {
  rows = (rows.array().abs() <= 1e-12 * size).select(0, rows);
}

// For each unknown column of [A B], the parameter of each of its rows.
using UnknownColumns = std::map<Eigen::Index, std::vector<int>>;

// Empty unless each parameter is one entry, and together they fill whole columns exactly once.
UnknownColumns FindUnknownColumns(const Family& family) {
  UnknownColumns columns;
  for (int i = 0; i < family.dimension(); ++i) {
    const Matrix E = SideBySide(family.parameters[i]);
    Eigen::Index row = 0;
    Eigen::Index col = 0;
    if (E.maxCoeff(&row, &col) != 1 || (E.array() != 0).count() != 1) return {};
    int& owner = columns.try_emplace(col, family.states(), -1).first->second[row];
    if (owner >= 0) return {};
    owner = i;
  }
  return std::ssize(columns) * family.states() == family.dimension() ? columns : UnknownColumns();
}

// Then every row of the plant has the same visible space, which the first row's parameters show.
std::optional<ParameterBasis> KroneckerBasis(const Family& family, const Matrix& K0,
                                             const Matrix& visible) {
  const UnknownColumns columns = FindUnknownColumns(family);
  const Eigen::Index n = family.states();
  if (columns.empty() || visible.cols() % n != 0) return std::nullopt;

  const auto count = std::ssize(columns);
  Matrix first_row(count, visible.cols());
  Matrix selection = Matrix::Zero(count, n + family.inputs());
  for (Eigen::Index c = 0; const auto& [col, owners] : columns) {
    first_row.row(c) = visible.row(owners[0]);
    selection(c++, col) = 1;
  }
  const Matrix turn = DecomposeSymmetric(-first_row * first_row.transpose()).vectors;

  ParameterBasis basis{Matrix::Zero(family.dimension(), family.dimension()),
                       static_cast<int>(visible.cols()),
                       {},
                       turn.transpose() * selection};
  basis.row_space.leftCols(n) -= basis.row_space.rightCols(family.inputs()) * K0;
  DropRoundOff(basis.row_space.bottomLeftCorner(count - visible.cols() / n, n), 1 + K0.norm());
  for (Eigen::Index c = 0; const auto& [col, owners] : columns) {
    for (Eigen::Index i = 0; i < basis.U.cols(); ++i) basis.U(owners[i % n], i) = turn(c, i / n);
    ++c;
  }
  return basis;
}

}  // namespace

ParameterBasis ChooseBasis(const Family& family, const Matrix& K0, const Structure& structure) {
  if (auto basis = KroneckerBasis(family, K0, structure.visible)) return *basis;

  const Eigen::Index n = family.states();
  const Eigen::Index d = family.dimension();
  Matrix E(d, n * (n + family.inputs()));
  Matrix Z(n * n, d);
  double largest = 0;
  for (Eigen::Index i = 0; i < d; ++i) {
    const auto& [A, B] = family.parameters[i];
    const Matrix seen = A - B * K0;
    E.row(i) = RowByRow(SideBySide({seen, B}));
    Z.col(i) = seen.reshaped();
    largest = std::max({largest, A.norm(), B.norm()});
  }
  // Along the singular vectors of L_K0 the normal equations are nearly diagonal, so forming them
  // loses no accuracy. Where the parameters' sizes differ widely, they are better left unmixed.
  const Vector sizes = (Z * structure.visible).colwise().norm();
  const bool alike = sizes.size() > 0 && sizes.maxCoeff() < 1e3 * sizes.minCoeff();
  Matrix U(d, d);
  U.leftCols(structure.visible.cols()) =
      alike ? structure.visible * RightSvd(Z * structure.visible).V : structure.visible;
  U.rightCols(structure.invisible.cols()) = structure.invisible;
  ParameterBasis basis{U, static_cast<int>(structure.visible.cols()), U.transpose() * E, {}};
  DropRoundOff(basis.directions.middleRows(basis.visible, structure.redundant.cols()), largest);
  for (Eigen::Index row = 0; row < n; ++row) {
    DropRoundOff(
        basis.directions.block(basis.visible, row * (n + family.inputs()), d - basis.visible, n),
        largest);
  }
  return basis;
}

}  // namespace regretta
