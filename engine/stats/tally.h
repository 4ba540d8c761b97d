// What is kept of the trajectories that have run. Tallies merge, so blocks, shards and ranks add
// up. Counts are doubles, which are exact up to 2^53.
//
// EachField lists a tally's members, and both merging and storing follow that list. The names are
// part of the results file. A new member is named after the results that come from it, since those
// are left out where an older file lacks it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/stats/folds.h"
#include "engine/stats/histogram.h"
#include "engine/stats/moments.h"
#include "kernels/readings.h"

namespace regretta {

// A struct whose static EachField(use) calls use(name, pointer) for each of its members.
template <class T>
concept Record = requires {
  T::EachField([](const char* /*name*/, auto /*member*/) {});
};

inline constexpr double kDivergedLoss = 1e150;

inline constexpr const char* kFirstLossesName = "first_losses";

// NaN has diverged too.
inline bool Diverged(double loss) { return !(std::abs(loss) <= kDivergedLoss); }

// The largest loss and its trajectory. A tie goes to the lower index, whatever the order of
// merging.
struct WorstTrajectory {
  double loss = -kInfinity;
  double index = -1;

  void Merge(const WorstTrajectory& other) {
    if (other.loss > loss || (other.loss == loss && other.index < index)) *this = other;
  }
};

struct EpochTally {
  Moments loss;
  Moments visible_error;
  Moments parameter_error;
  Moments gain_error;
  double projected = 0;

  static void EachField(auto use) {
    use("epoch_loss", &EpochTally::loss);
    use("visible_error", &EpochTally::visible_error);
    use("parameter_error", &EpochTally::parameter_error);
    use("gain_error", &EpochTally::gain_error);
    use("projected", &EpochTally::projected);
  }
};

// The names under which a reading's tallies are stored.
struct StoredNames {
  std::string moments_or_total;
  std::string histogram;
  std::string kept;
};
const kernels::ByReading<StoredNames>& NamesOfTallies();

// What is read at one horizon.
struct CellTally {
  double trajectories = 0;
  double diverged = 0;
  // Each reading uses those of these four that its statistics need.
  kernels::ByReading<double> totals;
  kernels::ByReading<Moments> moments;
  kernels::ByReading<Histogram, kernels::kReadingsWithQuantiles> histograms;
  // Pairs of a trajectory's index and its value, in any order.
  kernels::ByReading<std::vector<double>, kernels::kReadingsWithQuantiles> kept;

  Moments loss_less_end;    // Bellman loss − x_T'P x_T
  Moments with_own_offset;  // plus the reading own_offset, where each trajectory has its own plant
  Moments last_epoch_loss;  // of the epoch that the horizon cuts short
  WorstTrajectory worst;
  // The loss. In a thinned cell each epoch has a count of its own, so there is one term for each
  // epoch's loss, and a last one for −x_T'P x_T. The moments of the loss then stay empty.
  std::vector<Folds> terms;

  static void EachField(auto use) {
    using enum kernels::Statistics;
    use("trajectories", &CellTally::trajectories);
    use("diverged", &CellTally::diverged);
    use("loss_less_end", &CellTally::loss_less_end);
    use("with_own_offset", &CellTally::with_own_offset);
    use("last_epoch_loss", &CellTally::last_epoch_loss);
    use("worst_trajectory", &CellTally::worst);
    use("loss_batches", &CellTally::terms);  // the file's name for the folds
    const kernels::ByReading<StoredNames>& names = NamesOfTallies();
    for (std::size_t r = 0; r < kernels::kReadings.size(); ++r) {
      const auto use_entry = [&](const std::string& name, auto member) {
        use(
            name.c_str(), [=](auto& cell) -> auto& { return (cell.*member)[r]; });
      };
      const kernels::Statistics statistics = kernels::kReadings[r].statistics;
      if (statistics == kTotal) use_entry(names[r].moments_or_total, &CellTally::totals);
      if (statistics >= kMean) use_entry(names[r].moments_or_total, &CellTally::moments);
      if (statistics >= kQuantiles) use_entry(names[r].histogram, &CellTally::histograms);
      if (statistics == kPath) use_entry(names[r].kept, &CellTally::kept);
    }
  }

  [[nodiscard]] bool thinned() const { return terms.size() > 1; }
  [[nodiscard]] std::span<const Folds> LossTerms() const {
    return std::span(terms).first(terms.size() - (thinned() ? 1 : 0));
  }
  // Both are infinite if a trajectory diverged.
  [[nodiscard]] Estimate Loss() const;
  [[nodiscard]] Estimate LossLessEnd() const;
};

// The values that a policy records, by name and then by horizon.
using RecordedTallies = std::map<std::string, std::vector<Moments>>;

// Its lists are empty until something is added.
struct PassTally {
  std::vector<CellTally> cells;  // one for each horizon
  std::vector<EpochTally> epochs;
  RecordedTallies recorded;
  // The losses of block 0, by horizon and trajectory. A changed policy is told by them.
  std::vector<double> first_losses;

  static void EachField(auto use) {
    use("cells", &PassTally::cells);
    use("epochs", &PassTally::epochs);
    use("recorded", &PassTally::recorded);
    use(kFirstLossesName, &PassTally::first_losses);
  }

  void Merge(const PassTally& other);
  // The same, but a first tally is moved, which saves a copy of a large study.
  void Absorb(PassTally& other);
};

// One tally for each pass.
using Tallies = std::vector<PassTally>;

// The tallies of some blocks. A policy's partial last block is kept apart, because a run that is
// extended must redo that block whole to give the bits of a straight run.
struct BlockTallies {
  Tallies whole;
  Tallies tail;

  explicit BlockTallies(std::size_t passes = 0) : whole(passes), tail(passes) {}

  // Absorbs those passes of `block`.
  void Add(Tallies& block, std::span<const int> passes, bool partial);
  void Merge(BlockTallies other);
  // Merges the tail into the whole, after which no block may be added.
  void JoinTail();
};

// Tallies as one list of numbers, for a message between processes, and back. The second throws
// std::out_of_range if the numbers are not such a list.
[[nodiscard]] std::vector<double> Flatten(const Tallies& tallies);
[[nodiscard]] Tallies Unflatten(std::span<const double> numbers);

}  // namespace regretta
