// Keeps the running totals of one pack in one pass, and reads them at each horizon. Its memory does
// not grow with the number of updates.
#pragma once

#include <limits>

#include "kernels/kernel.h"

#include "kernels/algebra/moments-inl.h"
#include "kernels/plant/closed_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class Recorder {
 public:
  Recorder(const Pack& pack, const Pass& pass, Outcome& outcome)
      : basis_(pack.model.basis), pass_(pass), outcome_(outcome), lane_(pack.lane) {
    outcome_.epochs.resize(pass.epochs.size());
    outcome_.readings.resize(pass.horizons.size());
  }

  void BeginEpoch(std::int64_t epoch, const Action& action, const ClosedLoop& loop) {
    epoch_ = epoch;
    riccati_failures_ = riccati_failures_ + Indicator(action.riccati_failed);
    gain_error_ = Sqrt(SquaredNorm(action.K - pass_.truth.K));
    if (const Mask safe = gain_error_ < pass_.truth.safe_gain_error; !All(safe)) {
      unstable_epochs_ = unstable_epochs_ + Indicator(!(safe | IsStable(loop.G())));
    }
    const Lanes visible = SquaredError(action.estimate, 0, basis_.visible);
    parameter_error_ =
        Sqrt(visible + SquaredError(action.estimate, basis_.visible, basis_.dimension));
    if (outcome_.epochs.empty()) return;
    EpochOutcome& record = outcome_.epochs[epoch];
    Record(0, record.loss);
    Record(Sqrt(visible), record.visible_error);
    Record(parameter_error_, record.parameter_error);
    Record(gain_error_, record.gain_error);
    Record(Indicator(action.projected), record.projected);
  }

  // A policy that acts at every step has no gain to be judged by, and updates at each of them.
  void BeginSteps() { gain_error_ = parameter_error_ = std::numeric_limits<double>::quiet_NaN(); }
  void CountStep(std::int64_t t) { epoch_ = t; }

  void EndEpoch(const Costs& costs) {
    total_ = {total_.loss + costs.loss, total_.stage + costs.stage};
    if (!outcome_.epochs.empty()) Record(costs.loss, outcome_.epochs[epoch_].loss);
  }

  // Takes the next reading of the lanes that are at their next horizon, given the costs of the
  // epoch so far.
  void Read(const Mask& where, const Costs& costs, const Lanes& end_value) {
    const Reading reading{
        .loss = Stored(total_.loss + costs.loss),
        .epoch_loss = Stored(costs.loss),
        .realized_regret =
            Stored(NegMulAdd(next_horizon_, pass_.truth.average_cost, total_.stage + costs.stage)),
        .end_value = Stored(end_value),
        .gain_error = Stored(gain_error_),
        .parameter_error = Stored(parameter_error_),
        .updates = Stored(pass_.policy.learns() ? static_cast<double>(epoch_) : 0),
        .riccati_failures = Stored(riccati_failures_),
        .unstable_epochs = Stored(unstable_epochs_)};
    const double first = Smallest(readings_);
    if (All(where & (readings_ == first))) {
      Reading& target = outcome_.readings[static_cast<std::size_t>(first)];
      for (const auto field : Reading::kFields) Record(Load(reading.*field), target.*field);
      readings_ = first + 1;
      next_horizon_ = HorizonAt(first + 1);
    } else {
      Scatter(where, reading);
      readings_ = readings_ + Indicator(where);
      next_horizon_ = EachLane(readings_, [this](double index) { return HorizonAt(index); });
    }
  }

  // Infinite in a lane that has passed the last one.
  [[nodiscard]] const Lanes& next_horizon() const { return next_horizon_; }
  [[nodiscard]] Mask finished() const { return next_horizon_ == kUnlimited; }

 private:
  void Record(const Lanes& values, PerLane<double>& field) const {
    for (int p = 0; p < kParts; ++p) reg::Store(values.part[p], &field[lane_ + p * kWidth]);
  }

  [[nodiscard]] double HorizonAt(double index) const {
    const auto h = static_cast<std::size_t>(index);
    return h < pass_.horizons.size() ? static_cast<double>(pass_.horizons[h]) : kUnlimited;
  }

  [[nodiscard]] Lanes SquaredError(const Matrix& estimate, int begin, int end) const {
    Lanes sum = 0;
    for (int i = begin; i < end; ++i) {
      const Lanes error = (i < estimate.rows ? estimate(i, 0) : 0) - pass_.truth.theta(i, 0);
      sum = MulAdd(error, error, sum);
    }
    return sum;
  }

  void Scatter(const Mask& where, const Reading& reading) {
    const PerLane<double> indices = Stored(Select(where, readings_, -1));
    for (int lane = lane_; lane < lane_ + kActiveLanes; ++lane) {
      if (indices[lane] < 0) continue;
      Reading& target = outcome_.readings[static_cast<std::size_t>(indices[lane])];
      for (const auto field : Reading::kFields) (target.*field)[lane] = (reading.*field)[lane];
    }
  }

  const Basis& basis_;
  const Pass& pass_;
  Outcome& outcome_;
  int lane_;

  std::int64_t epoch_ = 0;
  Costs total_{0, 0};  // of the epochs that have ended
  Lanes readings_ = 0;
  Lanes next_horizon_ = HorizonAt(0);
  Lanes gain_error_ = 0;
  Lanes parameter_error_ = 0;
  Lanes riccati_failures_ = 0;
  Lanes unstable_epochs_ = 0;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
