#include "engine/plan/kernel_input.h"

#include "engine/plan/views.h"

namespace regretta {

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
  input.control_variate = pass.expansion;
  return input;
}

}  // namespace regretta
