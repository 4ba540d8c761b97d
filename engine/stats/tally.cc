#include "engine/stats/tally.h"

#include <algorithm>
#include <numeric>

namespace regretta {
namespace {

using Values = kernels::PerLane<double>;

double Total(const Values& values, int lanes) {
  return std::reduce(values.begin(), values.begin() + lanes);
}

template <class T, class MergeOne>
void MergeEach(std::vector<T>& into, const std::vector<T>& other, MergeOne merge) {
  into.resize(std::max(into.size(), other.size()));
  for (std::size_t i = 0; i < other.size(); ++i) merge(into[i], other[i]);
}

void MergeEpoch(EpochTally& into, const EpochTally& other) {
  into.loss.Merge(other.loss);
  into.visible_error.Merge(other.visible_error);
  into.parameter_error.Merge(other.parameter_error);
  into.gain_error.Merge(other.gain_error);
  into.projected += other.projected;
}

}  // namespace

void CellTally::Add(const TallyForm& form, const kernels::Outcome& outcome, std::int64_t first,
                    int lanes) {
  epochs.resize(form.epochs);
  terms.resize(form.thinned ? form.epochs + 1 : 1);
  trajectories += lanes;
  riccati_failures += Total(outcome.riccati_failures, lanes);
  unstable_epochs += Total(outcome.unstable_epochs, lanes);

  Values total{};
  for (std::size_t j = 0; j < outcome.epochs.size(); ++j) {
    const kernels::EpochOutcome& epoch = outcome.epochs[j];
    MergeEpoch(epochs[j], {Moments::Of(epoch.loss, lanes), Moments::Of(epoch.visible_error, lanes),
                           Moments::Of(epoch.parameter_error, lanes),
                           Moments::Of(epoch.gain_error, lanes), Total(epoch.projected, lanes)});
    if (form.thinned) terms[j].Add(epoch.loss, first, lanes);
    for (int lane = 0; lane < kernels::kLanes; ++lane) total[lane] += epoch.loss[lane];
  }
  for (int lane = 0; lane < lanes; ++lane) {
    if (!(std::abs(total[lane]) <= kDivergedLoss)) {
      diverged += 1;
      total[lane] = kInfinity;
    }
    if (form.quantiles) histogram.Add(total[lane]);
    if (form.keeps) kept.insert(kept.end(), {static_cast<double>(first + lane), total[lane]});
  }
  if (std::ssize(outcome.epochs) < form.epochs) return;

  Values less_end{};
  for (int lane = 0; lane < kernels::kLanes; ++lane) {
    less_end[lane] = (form.thinned ? 0 : total[lane]) - outcome.end_value[lane];
  }
  terms.back().Add(form.thinned ? less_end : total, first, lanes);
  if (form.thinned) return;
  loss.Merge(Moments::Of(total, lanes));
  loss_less_end.Merge(Moments::Of(less_end, lanes));
}

void CellTally::Merge(const CellTally& other) {
  trajectories += other.trajectories;
  diverged += other.diverged;
  riccati_failures += other.riccati_failures;
  unstable_epochs += other.unstable_epochs;
  loss.Merge(other.loss);
  loss_less_end.Merge(other.loss_less_end);
  MergeEach(epochs, other.epochs, MergeEpoch);
  MergeEach(terms, other.terms, [](Batches& a, const Batches& b) { a.Merge(b); });
  histogram.Merge(other.histogram);
  kept.insert(kept.end(), other.kept.begin(), other.kept.end());
}

Estimate CellTally::Loss() const {
  if (diverged > 0) return {kInfinity, kNaN};
  return thinned() ? Replicates::MeanOf(LossTerms()).Jackknife() : loss.Mean();
}

Estimate CellTally::LossLessEnd() const {
  if (diverged > 0) return {kInfinity, kNaN};
  return thinned() ? Replicates::MeanOf(terms).Jackknife() : loss_less_end.Mean();
}

void Merge(Tallies& into, const Tallies& other) {
  MergeEach(into, other, [](CellTally& a, const CellTally& b) { a.Merge(b); });
}

}  // namespace regretta
