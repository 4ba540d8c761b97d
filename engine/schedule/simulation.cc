#include "engine/schedule/simulation.h"

#include <algorithm>
#include <list>

#include "engine/plan/custom.h"

namespace regretta {

Simulation::Simulation(const Plan& plan, const kernels::Kernel& kernel)
    : plan_(plan),
      model_(plan.nominal.model),
      noise_(KernelNoise(plan)),
      layout_(kernel.For(model_.states())) {}

void Simulation::Add(const Pass& pass, const kernels::Pass& input, kernels::Collector& collector) {
  passes_.push_back(&pass);
  inputs_.push_back(input);
  collectors_.push_back(&collector);
}

bool Simulation::Run(Block batch, kernels::Supervisor& supervisor) {
  const auto count = static_cast<int>(batch.end - batch.first);
  if (plan_.study.truth.by_trajectory()) own_plants_.emplace(plan_, batch.first, count);
  std::list<BatchPolicy> policies;
  for (std::size_t k = 0; k < passes_.size(); ++k) {
    const Pass& pass = *passes_[k];
    const ResolvedPolicy& policy = plan_.PolicyOf(pass);
    kernels::Pass& input = inputs_[k];
    if (policy.is_custom())
      policies.emplace_back(plan_, pass, batch.first, batch.end).AttachTo(input.policy);
    if (own_plants_) {
      input.truth.plants = ViewOf(own_plants_->rows);
      input.truth.by_trajectory = true;
    }
    input.thinned = !pass.shares.empty() && input.tracer == nullptr;
    if (input.thinned)
      input.epochs = std::span(policy.epochs).first(ThinnedDepth(pass.shares, batch.first));
  }

  outcomes_.clear();
  for (std::int64_t first = batch.first; first < batch.end; first += kernels::kLanes) {
    const auto lanes =
        static_cast<int>(std::clamp<std::int64_t>(batch.cut - first, 0, kernels::kLanes));
    for (kernels::Collector* collector : collectors_)
      outcomes_.push_back({*collector, {first, lanes}});
  }
  return layout_.simulate({model_, noise_, batch.first, supervisor, count}, inputs_, outcomes_);
}

}  // namespace regretta
