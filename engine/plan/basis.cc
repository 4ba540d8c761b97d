#include "engine/plan/basis.h"

#include <algorithm>
#include <cmath>

#include "engine/model/decompositions.h"
#include "engine/plan/views.h"

namespace regretta {
namespace {

// What cancels in theory is left as round-off. Least squares without a ridge takes no notice of
// units, so it would fit a huge parameter to that.
void DropRoundOff(Eigen::Block<Matrix> entries, double size) {
  entries = entries.unaryExpr([size](double x) { return std::abs(x) <= 1e-12 * size ? 0 : x; });
}

// The factors of the visible, redundant and hidden directions, in that order.
ParameterBasis InOrder(const Matrix& visible, const Structure& structure) {
  const Matrix factor = SideBySide(
      visible, SideBySide(structure.redundant_space.factor(), structure.hidden_space.factor()));
  ParameterBasis basis;
  basis.space = Subspace(factor, structure.visible_space.form());
  basis.dimension = basis.space.dimension();
  basis.visible = structure.visible_space.dimension();
  basis.redundant = structure.redundant_space.dimension();
  return basis;
}

ParameterBasis KroneckerBasis(const KroneckerForm& form, const Matrix& K0,
                              const Structure& structure) {
  ParameterBasis basis = InOrder(structure.visible_space.factor(), structure);
  const Plant rows = Plant::Split(basis.space.factor().transpose() * form.selection, K0.cols());
  Matrix R = AboutGain(rows, K0);
  DropRoundOff(R.bottomLeftCorner(structure.hidden_space.factor().cols(), K0.cols()),
               1 + K0.norm());
  basis.row_space = basis.numbers.Keep(R);
  return basis;
}

}  // namespace

Matrix AboutGain(const Plant& change, const Matrix& K0) {
  return SideBySide(change.ClosedLoop(K0), change.B);
}

ParameterBasis ChooseBasis(const Family& family, const Matrix& K0, const Structure& structure) {
  if (const auto& form = structure.visible_space.form())
    return KroneckerBasis(*form, K0, structure);

  const Eigen::Index n = family.states();
  const Eigen::Index d = family.dimension();
  const Eigen::Index width = n + family.inputs();
  Matrix E(n * width, d);
  Matrix Z(n * n, d);
  double largest = 0;
  for (Eigen::Index i = 0; i < d; ++i) {
    const auto& [A, B] = family.parameters[i];
    const Matrix change = AboutGain(family.parameters[i], K0);
    E.col(i) = RowByRow(change);
    Z.col(i) = Vec(change.leftCols(n));
    largest = std::max({largest, A.norm(), B.norm()});
  }
  // Along the singular vectors of L_K0 the normal equations are nearly diagonal, so forming them
  // loses no accuracy. Where the parameters' sizes differ widely, they are better left unmixed.
  const Matrix& visible = structure.visible_space.factor();
  const Matrix L = Z * visible;
  const Vector sizes = L.colwise().norm();
  const bool alike = sizes.size() > 0 && sizes.maxCoeff() < 1e3 * sizes.minCoeff();
  ParameterBasis basis = InOrder(alike ? visible * RightSvd(L).V : visible, structure);
  Matrix directions = basis.space.factor().transpose() * E.transpose();
  DropRoundOff(directions.block(basis.visible, 0, basis.redundant, n * width), largest);
  for (Eigen::Index row = 0; row < n; ++row) {
    DropRoundOff(directions.block(basis.visible, row * width, d - basis.visible, n), largest);
  }
  basis.directions = basis.numbers.Keep(directions);
  return basis;
}

}  // namespace regretta
