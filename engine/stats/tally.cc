#include "engine/stats/tally.h"

#include <algorithm>
#include <numeric>

#include "engine/stats/parallel.h"
#include "engine/stats/record.h"

namespace regretta {
namespace {

using kernels::kLanes;
using PackValues = kernels::PerLane<double>;

constexpr std::size_t kMergesInPart = 32;

// Counts add, kept losses join, lists merge entry by entry, and records member by member.
template <class T>
void MergeInto(T& into, const T& other) {
  if constexpr (std::is_same_v<T, double>) {
    into += other;
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    if (!other.empty()) into.insert(into.end(), other.begin(), other.end());
  } else if constexpr (std::ranges::range<T>) {
    into.resize(std::max(into.size(), other.size()));
    const auto merge = [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) MergeInto(into[i], other[i]);
    };
    // Blocks are merged one at a time, so on many cores this is what a run would wait for.
    if constexpr (std::is_same_v<T, std::vector<CellTally>>) {
      ForEachPart(other.size(), kMergesInPart, std::ref(merge));
    } else {
      merge(0, other.size());
    }
  } else if constexpr (Record<T>) {
    T::EachField(
        [&](const char* /*name*/, auto member) { MergeInto(into.*member, other.*member); });
  } else {
    into.Merge(other);
  }
}

// The trajectories of a pack that count: `lanes` of them, from the index `first`.
struct UsedLanes {
  std::int64_t first;
  int lanes;

  [[nodiscard]] std::span<const double> Of(const PackValues& values) const {
    return std::span(values).first(lanes);
  }
  void Add(const PackValues& values, double& total) const {
    total += std::reduce(values.begin(), values.begin() + lanes);
  }
  void Add(const PackValues& values, Moments& moments) const {
    moments.Merge(Moments::Of(values, lanes));
  }
  void Add(const PackValues& values, Folds& folds) const { folds.Add(values, first, lanes); }
};

void AddEpoch(const UsedLanes& used, const kernels::EpochOutcome& epoch, EpochTally& tally) {
  used.Add(epoch.loss, tally.loss);
  used.Add(epoch.visible_error, tally.visible_error);
  used.Add(epoch.parameter_error, tally.parameter_error);
  used.Add(epoch.gain_error, tally.gain_error);
  used.Add(epoch.projected, tally.projected);
}

void AddCounts(const UsedLanes& used, const kernels::Reading& reading, const PackValues& loss,
               CellTally& tally) {
  tally.trajectories += used.lanes;
  tally.diverged += static_cast<double>(std::ranges::count_if(used.Of(loss), Diverged));
  used.Add(reading.riccati_failures, tally.riccati_failures);
  used.Add(reading.unstable_epochs, tally.unstable_epochs);
}

void AddFinalState(const UsedLanes& used, const kernels::Reading& reading, CellTally& tally) {
  used.Add(reading.epoch_loss, tally.last_epoch_loss);
  used.Add(reading.updates, tally.updates);
  used.Add(reading.gain_error, tally.final_gain_error);
  used.Add(reading.parameter_error, tally.final_parameter_error);
}

void AddDistributions(const UsedLanes& used, const kernels::Reading& reading, CellTally& tally) {
  PackValues loss;
  PackValues regret;
  for (int lane = 0; lane < kLanes; ++lane) {
    const bool diverged = Diverged(reading.loss[lane]);
    // A loss is below 0 only by round-off.
    loss[lane] = diverged ? kInfinity : std::max(reading.loss[lane], 0.0);
    const bool known = !diverged && !std::isnan(reading.realized_regret[lane]);
    regret[lane] = known ? reading.realized_regret[lane] : kInfinity;
  }
  used.Add(regret, tally.realized_regret);
  tally.loss_histogram.Add(used.Of(loss));
  tally.realized_regret_histogram.Add(used.Of(regret));
}

void AddReading(const TallyForm& form, const UsedLanes& used, const kernels::Reading& reading,
                CellTally& tally) {
  PackValues loss;
  PackValues less_end;
  for (int lane = 0; lane < kLanes; ++lane) {
    loss[lane] = Diverged(reading.loss[lane]) ? kInfinity : reading.loss[lane];
    less_end[lane] = loss[lane] - reading.end_value[lane];
  }
  AddCounts(used, reading, loss, tally);
  AddFinalState(used, reading, tally);
  used.Add(loss, tally.loss);
  used.Add(less_end, tally.loss_less_end);
  tally.terms.resize(1);
  used.Add(loss, tally.terms[0]);
  for (int lane = 0; lane < used.lanes; ++lane) {
    const auto index = static_cast<double>(used.first + lane);
    tally.worst.Merge({loss[lane], index});
    if (form.keeps) tally.kept.insert(tally.kept.end(), {index, loss[lane]});
  }
  if (form.quantiles) AddDistributions(used, reading, tally);
}

// A thinned pack may stop before the horizon, so each epoch's loss is a term of its own.
void AddThinned(const TallyForm& form, const UsedLanes& used, const kernels::Outcome& outcome,
                CellTally& tally) {
  const kernels::Reading& reading = outcome.readings.front();
  tally.terms.resize(form.epochs + 1);
  PackValues loss{};
  for (std::size_t j = 0; j < outcome.epochs.size(); ++j) {
    used.Add(outcome.epochs[j].loss, tally.terms[j]);
    AddEach<kLanes>(loss, outcome.epochs[j].loss);
  }
  AddCounts(used, reading, loss, tally);
  if (std::ssize(outcome.epochs) < form.epochs) return;

  PackValues less_end;
  std::ranges::transform(reading.end_value, less_end.begin(), std::negate());
  used.Add(less_end, tally.terms.back());
  AddFinalState(used, reading, tally);
}

}  // namespace

Estimate CellTally::Loss() const {
  if (diverged > 0) return {kInfinity, kNaN};
  return thinned() ? Replicates::MeanOf(LossTerms()).Jackknife() : loss.Mean();
}

Estimate CellTally::LossLessEnd() const {
  if (diverged > 0) return {kInfinity, kNaN};
  return thinned() ? Replicates::MeanOf(terms).Jackknife() : loss_less_end.Mean();
}

void PassTally::Add(const TallyForm& form, const kernels::Outcome& outcome, std::int64_t first,
                    int lanes) {
  const UsedLanes used{first, lanes};
  epochs.resize(form.epochs);
  cells.resize(outcome.readings.size());
  for (std::size_t j = 0; j < outcome.epochs.size(); ++j) {
    AddEpoch(used, outcome.epochs[j], epochs.at(j));
  }
  if (form.thinned) return AddThinned(form, used, outcome, cells.front());
  for (std::size_t h = 0; h < cells.size(); ++h) {
    AddReading(form, used, outcome.readings[h], cells[h]);
  }
}

void PassTally::Merge(const PassTally& other) { MergeInto(*this, other); }

void BlockTallies::Add(Tallies& block, std::span<const int> passes, bool partial) {
  Tallies& into = partial ? tail : whole;
  std::size_t horizons = 1;
  for (const int p : passes) horizons = std::max(horizons, block.at(p).cells.size());
  const auto add = [&](std::size_t first, std::size_t end) {
    for (const int p : passes.subspan(first, end - first)) {
      if (into[p].cells.empty() && into[p].first_losses.empty()) {
        std::swap(into[p], block[p]);
      } else {
        into[p].Merge(block[p]);
      }
    }
  };
  ForEachPart(passes.size(), (kMergesInPart + horizons - 1) / horizons, std::ref(add));
}

void BlockTallies::Merge(BlockTallies other) {
  std::vector<int> all(whole.size());
  std::iota(all.begin(), all.end(), 0);
  Add(other.whole, all, /*partial=*/false);
  Add(other.tail, all, /*partial=*/true);
}

void BlockTallies::JoinTail() {
  BlockTallies rest(whole.size());
  rest.whole.swap(tail);
  Merge(std::move(rest));
}

}  // namespace regretta
