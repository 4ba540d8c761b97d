// Made-up outcomes, whose statistics are known.
#pragma once

#include <algorithm>
#include <functional>

#include "engine/stats/collector.h"

namespace regretta {

using LossOfIndex = std::function<double(int)>;

inline constexpr TallyForm kPlainForm{.epochs = 2, .realized = true, .keeps = true};

inline double OwnIndex(int i) { return i; }

// What is read after `epochs` epochs, which may end within one. Each whole epoch loses `loss`.
inline kernels::Reading ReadingAfter(double epochs, const kernels::PerLane<double>& loss) {
  kernels::Reading reading;
  for (int lane = 0; lane < kernels::kLanes; ++lane) {
    reading["bellman_loss"][lane] = epochs * loss[lane];
    reading["epoch_loss"][lane] = (epochs + 1 - std::ceil(epochs)) * loss[lane];
    reading["realized_regret"][lane] = epochs * loss[lane] - 50;
  }
  reading["end_value"].fill(1);
  reading["final_gain_error"] = reading["excess_cost"] = reading.Recorded("loss") = loss;
  reading["updates"].fill(std::ceil(epochs) - 1);
  reading["riccati_failures"].fill(1);
  reading["unstable_epochs"].fill(2);
  return reading;
}

// Trajectory i loses loss(i) in each epoch. The horizons are counted in epochs.
inline PassTally TallyOf(const LossOfIndex& loss, int first, int end, TallyForm form = kPlainForm,
                         const std::vector<double>& horizons = {2}) {
  PassTally tally;
  form.horizons = horizons.size();
  TallyCollector collector(form, tally);
  for (; first < end; first += kernels::kLanes) {
    kernels::EpochOutcome epoch{};
    for (int lane = 0; lane < kernels::kLanes; ++lane) epoch.loss[lane] = loss(first + lane);
    epoch.gain_error = epoch.loss;
    const kernels::UsedLanes used{first, std::min(kernels::kLanes, end - first)};
    const auto begun = static_cast<std::size_t>(std::ceil(horizons.back()));
    for (std::size_t j = 0; j < std::min(form.epochs, begun); ++j)
      collector.AddEpoch(used, j, epoch);
    for (std::size_t h = 0; h < horizons.size(); ++h) {
      kernels::Reading reading = ReadingAfter(horizons[h], epoch.loss);
      reading.left_off = form.thinned && begun < form.epochs;
      collector.AddReading(used, h, reading);
    }
  }
  return tally;
}

}  // namespace regretta
