#include "engine/stats/collector.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace regretta {
namespace {

using kernels::kLanes;
using kernels::kReadings;
using kernels::PlaceOf;
using kernels::Statistics;
using kernels::UsedLanes;
using PackValues = kernels::PerLane<double>;

std::span<const double> Used(UsedLanes used, const PackValues& values) {
  return std::span(values).first(used.lanes);
}

void Add(UsedLanes used, const PackValues& values, double& total) {
  total += std::reduce(values.begin(), values.begin() + used.lanes);
}
void Add(UsedLanes used, const PackValues& values, Moments& moments) {
  moments.Merge(Moments::Of(values, used.lanes));
}
void Add(UsedLanes used, const PackValues& values, Folds& folds) {
  folds.Add(values, used.first, used.lanes);
}

// A policy that lacks the reading gives NaN in every lane, and its histogram stays empty.
void Add(UsedLanes used, const PackValues& values, Histogram& histogram) {
  if (!std::isnan(values[0])) histogram.Add(Used(used, values));
}

void AddToStatistics(const TallyForm& form, UsedLanes used, std::size_t r, const PackValues& values,
                     CellTally& tally) {
  const Statistics statistics = kReadings[r].statistics;
  if (statistics < Statistics::kMean) return;
  Add(used, values, tally.moments[r]);
  const bool of_path = statistics == Statistics::kPath;
  if (of_path ? form.realized : statistics == Statistics::kQuantiles) {
    Add(used, values, tally.histograms[r]);
  }
  if (!of_path || !form.keeps) return;
  for (int lane = 0; lane < used.lanes; ++lane) {
    tally.kept[r].insert(tally.kept[r].end(),
                         {static_cast<double>(used.first + lane), values[lane]});
  }
}

// Whatever is summed along a path is infinite once that path has diverged.
PackValues OfPath(const PackValues& values, const PackValues& loss) {
  PackValues known;
  for (int lane = 0; lane < kLanes; ++lane) {
    known[lane] = Diverged(loss[lane]) || std::isnan(values[lane]) ? kInfinity : values[lane];
  }
  return known;
}

void AddLoss(const TallyForm& form, UsedLanes used, const kernels::Reading& reading,
             CellTally& tally) {
  PackValues loss = OfPath(reading["bellman_loss"], reading["bellman_loss"]);
  PackValues less_end;
  for (int lane = 0; lane < kLanes; ++lane) {
    // A realized loss is below 0 only by round-off.
    if (form.realized) loss[lane] = std::max(loss[lane], 0.0);
    less_end[lane] = loss[lane] - reading["end_value"][lane];
  }
  AddToStatistics(form, used, PlaceOf("bellman_loss"), loss, tally);
  Add(used, less_end, tally.loss_less_end);
  if (form.own_plants) {
    AddEach<kLanes>(less_end, reading["own_offset"]);
    Add(used, less_end, tally.with_own_offset);
  }
  Add(used, loss, tally.terms[0]);
  for (int lane = 0; lane < used.lanes; ++lane) {
    tally.worst.Merge({loss[lane], static_cast<double>(used.first + lane)});
  }
}

// A thinned pack may leave off before the horizon, so each epoch's loss is a term of its own. This
// is the one that follows them.
void AddLastTerm(UsedLanes used, const kernels::Reading& reading, CellTally& tally) {
  PackValues less_end;
  std::ranges::transform(reading["end_value"], less_end.begin(), std::negate());
  Add(used, less_end, tally.terms.back());
}

}  // namespace

TallyCollector::TallyCollector(const TallyForm& form, PassTally& tally)
    : form_(form), tally_(tally) {
  tally.cells.resize(form.horizons);
  tally.epochs.resize(form.by_epoch ? form.epochs : 0);
  for (CellTally& cell : tally.cells) cell.terms.resize(form.thinned ? form.epochs + 1 : 1);
}

void TallyCollector::AddReading(UsedLanes used, std::size_t horizon,
                                const kernels::Reading& reading) {
  CellTally& cell = tally_.cells.at(horizon);
  const PackValues& loss = reading["bellman_loss"];
  cell.trajectories += used.lanes;
  cell.diverged += static_cast<double>(std::ranges::count_if(Used(used, loss), Diverged));
  for (std::size_t r = 0; r < kReadings.size(); ++r) {
    if (kReadings[r].statistics == Statistics::kTotal) Add(used, reading[r], cell.totals[r]);
  }
  if (reading.left_off) return;

  if (form_.thinned) {
    AddLastTerm(used, reading, cell);
  } else {
    AddLoss(form_, used, reading, cell);
  }
  Add(used, reading["epoch_loss"], cell.last_epoch_loss);
  for (std::size_t r = 0; r < kReadings.size(); ++r) {
    if (kReadings[r].statistics != Statistics::kPath) {
      AddToStatistics(form_, used, r, reading[r], cell);
    } else if (form_.realized && r != PlaceOf("bellman_loss")) {
      AddToStatistics(form_, used, r, OfPath(reading[r], loss), cell);
    }
  }
  for (const auto& [name, values] : reading.recorded) {
    std::vector<Moments>& by_horizon = tally_.recorded[name];
    by_horizon.resize(form_.horizons);
    Add(used, values, by_horizon[horizon]);
  }
}

void TallyCollector::AddEpoch(UsedLanes used, std::size_t index,
                              const kernels::EpochOutcome& epoch) {
  if (form_.thinned) Add(used, epoch.loss, tally_.cells.front().terms.at(index));
  if (!form_.by_epoch) return;
  EpochTally& tally = tally_.epochs.at(index);
  Add(used, epoch.loss, tally.loss);
  Add(used, epoch.visible_error, tally.visible_error);
  Add(used, epoch.parameter_error, tally.parameter_error);
  Add(used, epoch.gain_error, tally.gain_error);
  Add(used, epoch.projected, tally.projected);
}

}  // namespace regretta
