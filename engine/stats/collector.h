#pragma once

#include "engine/stats/tally.h"
#include "kernels/outcome.h"

namespace regretta {

// What a pass's tally holds, which depends on its estimator.
struct TallyForm {
  std::size_t horizons = 1;
  std::size_t epochs = 0;   // that the kernel gives, unless its pack is thinned
  bool by_epoch = true;     // they are tallied one by one
  bool realized = false;    // the losses are those of the steps, and not their expectations
  bool keeps = false;       // every trajectory's loss and regret
  bool thinned = false;     // only with one horizon
  bool own_plants = false;  // each trajectory has one
};

// Adds what the kernel hands over to a pass's tally.
class TallyCollector : public kernels::Collector {
 public:
  TallyCollector(const TallyForm& form, PassTally& tally);

  void AddReading(kernels::UsedLanes used, std::size_t horizon,
                  const kernels::Reading& reading) override;
  void AddEpoch(kernels::UsedLanes used, std::size_t index,
                const kernels::EpochOutcome& epoch) override;

 private:
  TallyForm form_;
  PassTally& tally_;
};

}  // namespace regretta
