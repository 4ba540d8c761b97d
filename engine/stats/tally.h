// What is kept of the trajectories that have run. Tallies merge, so blocks, shards and ranks add
// up.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/stats/batches.h"
#include "engine/stats/histogram.h"
#include "engine/stats/moments.h"
#include "kernels/outcome.h"

namespace regretta {

inline constexpr double kDivergedLoss = 1e150;

struct EpochTally {
  Moments loss;
  Moments visible_error;
  Moments parameter_error;
  Moments gain_error;
  double projected = 0;
};

// What a cell's tally holds, which depends on its estimator.
struct TallyForm {
  int epochs = 0;
  bool quantiles = false;
  bool keeps = false;
  bool thinned = false;
};

// Counts are doubles, which are exact up to 2^53.
struct CellTally {
  double trajectories = 0;
  double diverged = 0;
  double riccati_failures = 0;
  double unstable_epochs = 0;
  Moments loss;
  Moments loss_less_end;  // Bellman loss − E x_T'P x_T
  std::vector<EpochTally> epochs;
  // The loss. In a thinned cell each epoch has a count of its own, so there is one term for each
  // epoch's loss, and a last one for −E x_T'P x_T; the two Moments above stay empty.
  std::vector<Batches> terms;
  Histogram histogram;
  std::vector<double> kept;  // pairs of a trajectory's index and its loss

  // The first `lanes` trajectories of the pack that starts at trajectory `first`.
  void Add(const TallyForm& form, const kernels::Outcome& outcome, std::int64_t first, int lanes);
  void Merge(const CellTally& other);

  [[nodiscard]] bool thinned() const { return terms.size() > 1; }
  [[nodiscard]] std::span<const Batches> LossTerms() const {
    return std::span(terms).first(terms.size() - (thinned() ? 1 : 0));
  }
  // Both are infinite if a trajectory diverged.
  [[nodiscard]] Estimate Loss() const;
  [[nodiscard]] Estimate LossLessEnd() const;
};

// One tally for each cell. An empty list has seen nothing.
using Tallies = std::vector<CellTally>;

void Merge(Tallies& into, const Tallies& other);

// Tallies as one list of numbers, for a file or a message, and back. The second throws
// std::out_of_range if the numbers are not such a list.
[[nodiscard]] std::vector<double> Flatten(const Tallies& tallies);
[[nodiscard]] Tallies Unflatten(std::span<const double> numbers);

}  // namespace regretta
