#include "engine/plan/kernel_input.h"

#include "engine/plan/views.h"

namespace regretta {
namespace {

kernels::Coordinates MapsOf(const Coordinates& coordinates) {
  return {ViewOf(coordinates.to), ViewOf(coordinates.from)};
}

// The kernel reads matrices fastest row by row.
kernels::Constant ViewOfSymmetric(const Matrix& X) { return ViewOf(X).T(); }

}  // namespace

kernels::Model KernelModel(const Plan& plan) {
  const Family& family = plan.study.system.family;
  const Nominal& nominal = plan.nominal;
  const ParameterBasis& basis = nominal.basis;
  return {.Q = ViewOfSymmetric(family.Q),
          .R = ViewOfSymmetric(family.R),
          .B0 = ViewOf(nominal.B0),
          .K0 = ViewOf(nominal.K0),
          .F0 = ViewOf(nominal.F0),
          .W = ViewOfSymmetric(plan.study.noise.W),
          .W_inverse = ViewOf(nominal.W_inverse),
          .W_floor = ViewOf(nominal.W_floor),
          .frame = {MapsOf(nominal.frame), ViewOf(nominal.frame_Q), ViewOf(nominal.frame_P0)},
          .inverse_weights = {ViewOf(nominal.Q_inverse), ViewOf(nominal.R_inverse)},
          .basis = {basis.dimension, basis.visible, basis.redundant, ViewOf(basis.directions),
                    ViewOf(basis.row_space)}};
}

kernels::NoiseSource KernelNoise(const Plan& plan) {
  const Noise& noise = plan.study.noise;
  const Stacked& recordings = plan.recordings;
  return {
      {noise.law, noise.degrees},
      kernels::Constant::RowMajor(recordings.entries().data(), static_cast<int>(recordings.rows()),
                                  static_cast<int>(recordings.cols())),
      plan.study.sampling.seed,
      recordings.count()};
}

kernels::Pass KernelPass(const Plan& plan, const Pass& pass) {
  const System& system = plan.study.system;
  const TruePlant& truth = plan.TruthOf(pass);
  const ResolvedPolicy& policy = plan.PolicyOf(pass);
  kernels::Pass input;
  input.truth = truth.frame.shared();
  input.truth.plants = ViewOf(truth.rows);
  input.policy = {.kind = policy.kind,
                  .options = &policy.options,
                  .rho_max = policy.rho_max,
                  .prior = policy.KernelPrior(),
                  .prior_gram = ViewOf(policy.prior_gram),
                  .schedule = policy.schedule,
                  .exploration_shape = ViewOf(policy.exploration_shape),
                  .first_gain = ViewOf(policy.gain),
                  .may_choose_first_gain = system.has_model && !system.gain,
                  .warmup = {policy.warmup_steps, policy.warmup_exploration_std,
                             ViewOf(policy.warmup_gain), ViewOf(policy.warmup_shape)},
                  .safeguard = {}};
  if (const auto& safeguard = policy.safeguard) {
    input.policy.safeguard = {safeguard->state_norm, safeguard->steps, ViewOf(policy.gain)};
  }
  input.horizons = truth.horizons;
  input.epochs = policy.epochs;
  input.conditional = pass.conditional;
  input.leap_after = pass.leap_after;
  if (const auto& expansion = pass.expansion) {
    input.control_variate = {ViewOf(expansion->left_inverse), ViewOf(expansion->gradient),
                             ViewOf(expansion->hessian),      ViewOf(expansion->bias),
                             ViewOf(expansion->trace_weight), expansion->weights};
  }
  return input;
}

}  // namespace regretta
