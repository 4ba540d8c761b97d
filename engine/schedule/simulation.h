// The one way from a plan into the kernel.
#pragma once

#include <deque>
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

 private:
  // Adds to each reading what the kernel does not know of the trajectories' own plants.
  class WithOwnPlants final : public kernels::Collector {
   public:
    WithOwnPlants(const Simulation& simulation, kernels::Collector& next)
        : simulation_(simulation), next_(next) {}

    void AddReading(kernels::UsedLanes used, std::size_t horizon,
                    const kernels::Reading& reading) override;
    void AddEpoch(kernels::UsedLanes used, std::size_t index,
                  const kernels::EpochOutcome& epoch) override {
      next_.AddEpoch(used, index, epoch);
    }

   private:
    const Simulation& simulation_;
    kernels::Collector& next_;
  };

  const Plan& plan_;
  kernels::Model model_;
  kernels::NoiseSource noise_;
  const kernels::Layout& layout_;
  std::vector<const Pass*> passes_;
  std::vector<kernels::Pass> inputs_;
  std::vector<kernels::Collector*> collectors_;
  std::deque<WithOwnPlants> adapters_;
  std::optional<OwnPlants> own_plants_;  // of the batch under way
  std::vector<kernels::Outcome> outcomes_;
};

}  // namespace regretta
