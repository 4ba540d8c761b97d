#include "engine/plan/kernel_input.h"

#include "engine/plan/views.h"

namespace regretta {

kernels::Model KernelModel(const Plan& plan) {
  const Family& family = plan.study.system.family;
  const Nominal& nominal = plan.nominal;
  return {.Q = ViewOf(family.Q),
          .R = ViewOf(family.R),
          .B0 = ViewOf(family.nominal.B),
          .P0 = ViewOf(nominal.lqr.P),
          .K0 = ViewOf(nominal.lqr.K),
          .F0 = ViewOf(nominal.lqr.F),
          .L = ViewOf(nominal.L),
          .L_inverse = ViewOf(nominal.L_inverse),
          .x0 = ViewOf(nominal.whitened_x0),
          .basis = {family.dimension(), nominal.basis.visible, ViewOf(nominal.basis.directions),
                    ViewOf(nominal.basis.row_space)}};
}

kernels::NoiseSource KernelNoise(const Plan& plan) {
  const Noise& noise = plan.study.noise;
  return {
      {noise.law, noise.degrees}, ViewOf(plan.nominal.whitened_samples), plan.study.sampling.seed};
}

kernels::Cell KernelCell(const Plan& plan, const Cell& cell) {
  const TruePlant& truth = plan.TruthOf(cell);
  const auto& [settings, epochs, cost] = plan.CourseOf(cell);
  kernels::Cell input;
  input.truth = {ViewOf(truth.whitened.A), ViewOf(truth.whitened.B), ViewOf(truth.whitened_P),
                 ViewOf(truth.lqr.K),      ViewOf(truth.S_root),     ViewOf(truth.coordinates)};
  input.controller = {settings.kind,         settings.external.get(), settings.tuning,
                      ViewOf(settings.gain), settings.warmup,         ViewOf(settings.warmup_gain)};
  input.epochs = epochs;
  input.depth = static_cast<int>(epochs.size());
  input.conditional = cell.conditional;
  input.first_leap = cost.first_leap;
  input.leap_after = plan.study.sampling.leap_after.value_or(0);
  if (const auto& expansion = cell.expansion) {
    input.control_variate = {ViewOf(expansion->left_inverse), ViewOf(expansion->gradient),
                             ViewOf(expansion->hessian),      ViewOf(expansion->bias),
                             ViewOf(expansion->trace_weight), expansion->weights};
  }
  return input;
}

}  // namespace regretta
