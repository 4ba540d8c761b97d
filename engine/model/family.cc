#include "engine/model/family.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/model/decompositions.h"

namespace regretta {
namespace {

bool HasUnknownA(Unknown unknown) { return unknown == Unknown::kA || unknown == Unknown::kAB; }
bool HasUnknownB(Unknown unknown) { return unknown == Unknown::kB || unknown == Unknown::kAB; }

constexpr int kNoParameter = -1;

// The parameter that each entry of [A B] is. Empty unless each parameter is a 1 in an entry of its
// own.
Eigen::MatrixXi ParameterOfEachEntry(const Family& family) {
  const int n = family.states();
  Eigen::MatrixXi entries = Eigen::MatrixXi::Constant(n, n + family.inputs(), kNoParameter);
  int next = 0;
  const auto number_by_rows = [&](int first_column, int width) {
    for (int k = 0; k < n * width; ++k) entries(k / width, first_column + k % width) = next++;
  };
  if (HasUnknownA(family.unknown)) number_by_rows(0, n);
  if (HasUnknownB(family.unknown)) number_by_rows(n, family.inputs());
  for (const Plant& parameter : family.parameters) {
    const Matrix E = parameter.Joined();
    Eigen::Index row = 0;
    Eigen::Index col = 0;
    const bool single_one = E.maxCoeff(&row, &col) == 1 && (E.array() != 0).count() == 1;
    if (!single_one || entries(row, col) != kNoParameter) return {};
    entries(row, col) = next++;
  }
  return entries;
}

}  // namespace

Matrix Plant::Joined() const { return SideBySide(A, B); }

Plant Plant::Split(const Matrix& joined, Eigen::Index states) {
  return {joined.leftCols(states), joined.rightCols(joined.cols() - states)};
}

Matrix Plant::ClosedLoop(const Matrix& K) const {
  Matrix loop = B * K;
  loop = A - loop;
  return loop;
}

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
  const Eigen::MatrixXi entries = ParameterOfEachEntry(family);
  std::vector<Eigen::Index> columns;
  for (Eigen::Index k = 0; k < entries.cols(); ++k) {
    if (entries.col(k).minCoeff() != kNoParameter) columns.push_back(k);
  }
  const Eigen::Index count = std::ssize(columns);
  if (count == 0 || count * family.states() != family.dimension()) return std::nullopt;
  KroneckerForm form{Matrix::Zero(count, entries.cols()), Eigen::MatrixXi(family.states(), count)};
  for (Eigen::Index j = 0; j < count; ++j) {
    form.selection(j, columns[j]) = 1;
    form.parameters.col(j) = entries.col(columns[j]);
  }
  return form;
}

}  // namespace regretta
