#include "engine/model/subspace.h"

#include <utility>

#include "engine/model/decompositions.h"

namespace regretta {

Subspace::Subspace(Matrix factor, std::optional<KroneckerForm> form)
    : factor_(std::move(factor)), form_(std::move(form)) {}

int Subspace::dimension() const {
  return static_cast<int>(factor_.cols() * (form_ ? form_->parameters.rows() : 1));
}

Vector Subspace::CoordinatesOf(const Vector& theta) const {
  return form_ ? Vec(form_->EntriesOf(theta) * factor_) : factor_.transpose() * theta;
}

Vector Subspace::At(const Vector& coordinates) const {
  if (!form_) return factor_ * coordinates;
  const Matrix by_row = Reshaped(coordinates, form_->parameters.rows(), factor_.cols());
  return form_->ThetaOf(by_row * factor_.transpose());
}

Matrix Subspace::Basis() const {
  if (!form_) return factor_;
  Matrix basis(form_->parameters.size(), dimension());
  for (int i = 0; i < dimension(); ++i) basis.col(i) = Direction(i);
  return basis;
}

std::vector<Plant> Subspace::FactorChanges(const Family& family) const {
  std::vector<Plant> changes(factor_.cols());
  for (Eigen::Index j = 0; j < factor_.cols(); ++j) {
    changes[j] = form_
                     ? Plant::Split(factor_.col(j).transpose() * form_->selection, family.states())
                     : family.Change(factor_.col(j));
  }
  return changes;
}

}  // namespace regretta
