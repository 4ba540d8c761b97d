#include "engine/model/family.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "engine/model/decompositions.h"

namespace regretta {
namespace {

bool HasUnknownA(Unknown unknown) { return unknown == Unknown::kA || unknown == Unknown::kAB; }
bool HasUnknownB(Unknown unknown) { return unknown == Unknown::kB || unknown == Unknown::kAB; }

// For each unknown column of [A B], the parameter of each of its rows.
using ColumnParameters = std::map<Eigen::Index, Eigen::VectorXi>;

ColumnParameters ColumnsOfUnknown(const Family& family) {
  const int n = family.states();
  ColumnParameters columns;
  int first_parameter = 0;
  const auto add = [&](int first_column, int width) {
    for (int j = 0; j < width; ++j) {
      Eigen::VectorXi& parameters = columns[first_column + j] = Eigen::VectorXi(n);
      for (int a = 0; a < n; ++a) parameters[a] = first_parameter + a * width + j;
    }
    first_parameter += n * width;
  };
  if (HasUnknownA(family.unknown)) add(0, n);
  if (HasUnknownB(family.unknown)) add(n, family.inputs());
  return columns;
}

// Empty unless each parameter is one entry, and together they fill whole columns exactly once.
ColumnParameters ColumnsOfList(const Family& family) {
  const Eigen::VectorXi unclaimed = Eigen::VectorXi::Constant(family.states(), -1);
  ColumnParameters columns;
  for (int i = 0; i < family.dimension(); ++i) {
    const Matrix E = family.parameters[i].Joined();
    Eigen::Index row = 0;
    Eigen::Index col = 0;
    if (E.maxCoeff(&row, &col) != 1 || (E.array() != 0).count() != 1) return {};
    int& parameter = columns.try_emplace(col, unclaimed).first->second[row];
    if (parameter >= 0) return {};
    parameter = i;
  }
  return std::ssize(columns) * family.states() == family.dimension() ? columns : ColumnParameters();
}

}  // namespace

Matrix Plant::Joined() const { return SideBySide(A, B); }

Plant Plant::Split(const Matrix& joined, Eigen::Index states) {
  return {joined.leftCols(states), joined.rightCols(joined.cols() - states)};
}

Matrix Plant::ClosedLoop(const Matrix& K) const { return A - B * K; }

Plant EntrySizes(const Plant& plant) {
  Plant sizes{plant.A.cwiseAbs(), plant.B.cwiseAbs()};
  for (Eigen::Index i = 0; i < plant.A.rows(); ++i) {
    sizes.A(i, i) = std::min(sizes.A(i, i), std::abs(plant.A(i, i) - 1));
  }
  return sizes;
}

int Family::dimension() const {
  if (unknown == Unknown::kListed) return static_cast<int>(parameters.size());
  return states() * ((HasUnknownA(unknown) ? states() : 0) + (HasUnknownB(unknown) ? inputs() : 0));
}

Plant Family::Parameter(int i) const {
  return unknown == Unknown::kListed ? parameters[i] : Change(Vector::Unit(dimension(), i));
}

Plant Family::Change(const Vector& v) const {
  Plant change{Matrix::Zero(states(), states()), Matrix::Zero(states(), inputs())};
  auto& [A, B] = change;
  if (HasUnknownA(unknown)) A += Matrix::Map(v.data(), A.cols(), A.rows()).transpose();
  if (HasUnknownB(unknown))
    B += Matrix::Map(v.tail(B.size()).data(), B.cols(), B.rows()).transpose();
  for (Eigen::Index i = 0; i < std::ssize(parameters); ++i) {
    if (v[i] == 0) continue;
    A += v[i] * parameters[i].A;
    B += v[i] * parameters[i].B;
  }
  return change;
}

Vector Family::UnknownEntries(const Plant& change) const {
  Vector v(dimension());
  if (HasUnknownA(unknown)) v.head(change.A.size()) = Vec(change.A.transpose());
  if (HasUnknownB(unknown)) v.tail(change.B.size()) = Vec(change.B.transpose());
  return v;
}

Plant Family::At(const Vector& theta) const {
  Plant plant = Change(theta);
  plant.A += nominal.A;
  plant.B += nominal.B;
  return plant;
}

Family Family::CentredOn(Plant plant) const {
  return {std::move(plant), parameters, Q, R, unknown};
}

Matrix KroneckerForm::EntriesOf(const Vector& theta) const {
  Matrix entries(parameters.rows(), parameters.cols());
  for (Eigen::Index k = 0; k < entries.size(); ++k) entries(k) = theta[parameters(k)];
  return entries;
}

Vector KroneckerForm::ThetaOf(const Matrix& entries) const {
  Vector theta(entries.size());
  for (Eigen::Index k = 0; k < entries.size(); ++k) theta[parameters(k)] = entries(k);
  return theta;
}

std::optional<KroneckerForm> KroneckerFormOf(const Family& family) {
  const ColumnParameters columns =
      family.unknown == Unknown::kListed ? ColumnsOfList(family) : ColumnsOfUnknown(family);
  if (columns.empty()) return std::nullopt;
  KroneckerForm form{Matrix::Zero(std::ssize(columns), family.states() + family.inputs()),
                     Eigen::MatrixXi(family.states(), std::ssize(columns))};
  for (Eigen::Index j = 0; const auto& [column, parameters] : columns) {
    form.selection(j, column) = 1;
    form.parameters.col(j++) = parameters;
  }
  return form;
}

}  // namespace regretta
