#include "engine/plan/frame.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/model/decompositions.h"

namespace regretta {

void Slot::Set(const Matrix& X) const {
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < cols; ++k) data[i * cols + k] = X(i, k);
  }
}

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

void Frame::Write(const Plant& framed, const Matrix& P, const Matrix& K, const Vector& theta,
                  double* row) const {
  const Matrix RK = MapOf(shared_.R) * K;
  Matrix S = framed.B.transpose() * (P * framed.B);
  S += MapOf(shared_.R);
  Matrix stage_cost = K.transpose() * RK;
  stage_cost += MapOf(shared_.Q);
  const PlantSlots slots = SlotsOf(row);
  slots.F.Set(framed.ClosedLoop(K));
  slots.B.Set(framed.B);
  slots.P.Set(P);
  slots.stage_cost.Set(stage_cost);
  slots.RK.Set(RK);
  slots.K.Set(K * coordinates_.to);
  slots.S.Set(S);
  std::copy_n(theta.data(), d_, slots.theta.data);
  slots.until() = std::numeric_limits<double>::infinity();
  slots.average_cost() = P.cwiseProduct(MapOf(shared_.W)).sum();
  slots.cost_surplus() = 0;
  // Under a gain K + D, the value x'Px falls by at least x'(Q − D'SD)x in each step.
  slots.safe_gain_error() = std::sqrt(least_state_weight_ / (2 * S.norm()));
  slots.looks_ahead() = 0;
}

void Frame::Write(const Plant& framed, const Lqr& lqr, const Vector& theta, double* row) const {
  Write(framed, coordinates_.Cost(lqr.P), coordinates_.Gain(lqr.K), theta, row);
  SlotsOf(row).K.Set(lqr.K);
  SlotsOf(row).S.Set(lqr.S);
}

}  // namespace regretta
