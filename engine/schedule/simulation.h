// The one way from a plan into the kernel.
#pragma once

#include <optional>
#include <vector>

#include "engine/plan/own_plants.h"
#include "kernels/kernel.h"

namespace regretta {

// Some passes that go through the same trajectories, and so share their noise and their plants.
class Simulation {
 public:
  Simulation(const Plan& plan, const kernels::Kernel& kernel);

  // `input` is the pass as the kernel reads it, which the caller may have altered.
  void Add(const Pass& pass, const kernels::Pass& input, kernels::Collector& collector);

  // The collectors are given the trajectories before the batch's cut. Returns false if the
  // supervisor stopped it.
  bool Run(Block batch, kernels::Supervisor& supervisor);

  // Of the batch under way, if each trajectory has one.
  [[nodiscard]] const std::optional<OwnPlants>& own_plants() const { return own_plants_; }

 private:
  const Plan& plan_;
  kernels::Model model_;
  kernels::NoiseSource noise_;
  const kernels::Layout& layout_;
  std::vector<const Pass*> passes_;
  std::vector<kernels::Pass> inputs_;
  std::vector<kernels::Collector*> collectors_;
  std::optional<OwnPlants> own_plants_;
  std::vector<kernels::Outcome> outcomes_;
};

}  // namespace regretta
