#include "engine/plan/frame.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/model/decompositions.h"

namespace regretta {

Frame::Frame(const Study& study, const Nominal& nominal, Coordinates contracting)
    : n_(study.system.family.states()),
      m_(study.system.family.inputs()),
      d_(nominal.basis.dimension),
      least_state_weight_(nominal.least_state_weight),
      coordinates_(std::move(contracting)) {
  const Family& family = study.system.family;
  const Matrix& L = nominal.W_root;
  const Coordinates whitening{nominal.singular_noise ? Matrix() : InvertLower(L), L, {}};
  Matrix noise_factor;
  if (!nominal.singular_noise &&
      IsWellConditioned(coordinates_.to * L, whitening.to * coordinates_.from)) {
    coordinates_ = whitening;
  } else {
    noise_factor = coordinates_.States(L);
  }
  const Matrix W =
      noise_factor.size() > 0 ? Gram(noise_factor.transpose()) : Matrix::Identity(n_, n_);
  if (study.noise.law == Law::kRecorded) noise_factor = coordinates_.to;
  shared_ = {.coordinates = {numbers_.Keep(coordinates_.to), numbers_.Keep(coordinates_.from)},
             .W = numbers_.Keep(W),
             .Q = numbers_.Keep(coordinates_.Cost(family.Q)),
             .R = numbers_.Keep(family.R),
             .x0 = numbers_.Keep(coordinates_.States(study.system.x0)),
             // The kernel multiplies by its transpose.
             .noise_factor = numbers_.Keep(noise_factor.transpose()).T(),
             .plants = {}};
}

// This runs for each trajectory's plant, so it takes no memory of its own.
void Frame::Write(const FramedPlant& plant, const Vector& theta, double* row) const {
  const auto& [A, B, P, K] = plant;
  const kernels::PlantFields<double> fields = FieldsOf(row);
  auto S = Writable(fields.S);
  auto RK = Writable(fields.RK);
  RK = B.transpose().lazyProduct(P);  // as room for B'P
  S = MapOf(shared_.R) + RK.lazyProduct(B);
  RK = MapOf(shared_.R).lazyProduct(K);
  Writable(fields.F) = A - B.lazyProduct(K);
  Writable(fields.B) = B;
  Writable(fields.P) = P;
  Writable(fields.stage_cost) = MapOf(shared_.Q) + K.transpose().lazyProduct(RK);
  Writable(fields.K) = K.lazyProduct(MapOf(shared_.coordinates.to));
  std::ranges::copy(theta, &Writable(*fields.theta.data));
  Writable(fields.until()) = std::numeric_limits<double>::infinity();
  Writable(fields.average_cost()) = P.cwiseProduct(MapOf(shared_.W)).sum();
  Writable(fields.cost_surplus()) = 0;
  // Under a gain K + D, the value x'Px falls by at least x'(Q − D'SD)x in each step.
  Writable(fields.safe_gain_error()) = std::sqrt(least_state_weight_ / (2 * S.norm()));
}

void Frame::Write(const Plant& framed, const Lqr& lqr, const Vector& theta, double* row) const {
  const RowMajorMatrix A = framed.A;
  const RowMajorMatrix B = framed.B;
  const RowMajorMatrix P = coordinates_.Cost(lqr.P);
  const RowMajorMatrix K = coordinates_.Gain(lqr.K);
  Write({A, B, P, K}, theta, row);
  Writable(FieldsOf(row).K) = lqr.K;
  Writable(FieldsOf(row).S) = lqr.S;
}

}  // namespace regretta
