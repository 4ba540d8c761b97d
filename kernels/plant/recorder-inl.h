// Keeps the running totals of one pack in one pass, and reads them at each horizon. Its memory does
// not grow with the number of updates.
#pragma once

#include <limits>
#include <string_view>

#include "kernels/kernel.h"

#include "kernels/algebra/moments-inl.h"
#include "kernels/algebra/riccati-inl.h"
#include "kernels/plant/closed_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// J(K) − J = tr(S D Σ D'), where D = K_θ − K and Σ is the stationary covariance under K. As the
// mean of a square it has no cancellation, however near K is to K_θ.
inline Lanes ExcessCost(const TruePlant& truth, const ClosedLoop& loop, const Mask& stable) {
  const int n = loop.states();
  // An unstable lane would keep the others squaring to the end.
  const Matrix G = Select(stable, Matrix(loop.G()), Matrix::Zero(n, n));
  const Matrix sigma =
      Propagate(G, Matrix(truth.W), Matrix::Zero(n, 1), kForever, Wanted::kLast).last;
  const auto price = [&](const View<Lanes>& D, const View<Lanes>& S) HWY_ATTR {
    const Lanes excess = Dot(S, SymmetricProduct(D * sigma, D.T()));
    return Select(stable & !Exploded(excess), Max(excess, 0), kUnlimited);
  };
  const Lanes excess = price(loop.D.Cols(0, n), truth.S);
  const Mask changing = 0 < truth.looks_ahead();
  if (!Any(changing)) return excess;

  // K_t looks ahead to the changes, while J is that of the plant in force if it stayed.
  const Matrix K = truth.K * truth.coordinates.from;
  const Matrix R(truth.R);
  const Regulator own = Lqr(truth.F + truth.B * K, truth.B, {Matrix(truth.Q), R}, Matrix(truth.P));
  const Matrix D = own.gain.K - K + loop.D.Cols(0, n);
  const Lanes own_excess = price(D, R + Congruence(truth.B.T(), own.P));
  return Select(changing, Select(own.gain.exists, own_excess, kUnlimited), excess);
}

class Recorder {
 public:
  Recorder(const Pack& pack, const Pass& pass, const TruePlant& truth, Outcome& outcome)
      : pack_(pack), pass_(pass), truth_(truth), outcome_(outcome) {
    if (!pass.thinned) return;
    reading_.left_off = pass.epochs.back().start + pass.epochs.back().steps < pass.horizons.back();
  }

  // The loop must last until the epoch's last reading.
  void BeginEpoch(std::int64_t epoch, const Action& action, const ClosedLoop& loop) {
    Record(action);
    epoch_ = epoch;
    riccati_failures_ = riccati_failures_ + Indicator(action.riccati_failed);
    always_stable_ = !NoLane();
    Judge(action, loop);
    if (pass_.epochs.empty()) return;
    this_epoch_.visible_error = Stored(visible_error_);
    this_epoch_.parameter_error = Stored(parameter_error_);
    this_epoch_.gain_error = Stored(gain_error_);
    this_epoch_.projected = Stored(Indicator(action.projected));
  }

  // Measures the action against the plant in force. Call it again when that changes.
  void Judge(const Action& action, const ClosedLoop& loop) {
    const Basis& basis = pack_.model.basis;
    unpriced_loop_ = &loop;
    gain_error_ = Sqrt(SquaredNorm(action.K - truth_.K));
    stable_ = gain_error_ < truth_.safe_gain_error();
    if (!All(stable_)) stable_ = stable_ | IsStable(loop.G());
    unstable_epochs_ = unstable_epochs_ + Indicator(always_stable_ & !stable_);
    always_stable_ = always_stable_ & stable_;
    const Lanes visible = SquaredError(action.estimate, 0, basis.visible);
    visible_error_ = Sqrt(visible);
    parameter_error_ =
        Sqrt(visible + SquaredError(action.estimate, basis.visible, basis.dimension));
  }

  // A policy that acts at every step has no gain to be judged by, and updates at each of them.
  void BeginSteps() {
    gain_error_ = parameter_error_ = std::numeric_limits<double>::quiet_NaN();
    reading_["excess_cost"] = Stored(gain_error_);
  }
  void CountStep(std::int64_t t) { epoch_ = t; }

  // Sets one of the policy's own values, for every reading and traced step from now on.
  void Record(std::string_view name, const Lanes& value) {
    const PerLane<double>& values = reading_.Recorded(name) = Stored(value);
    if (pass_.tracer == nullptr) return;
    const std::int64_t lane = pass_.tracer->trajectory() - pack_.first;
    if (lane >= 0 && lane < kActiveLanes) pass_.tracer->Record(name, values[lane]);
  }

  void Record(const Action& action) {
    for (const auto& [name, value] : action.recorded) Record(name, value);
  }

  void EndEpoch(const Costs& costs) {
    total_ = {total_.loss + costs.loss, total_.stage + costs.stage};
    if (pass_.epochs.empty()) return;
    this_epoch_.loss = Stored(costs.loss);
    outcome_.Add(OwnLanes(), epoch_, this_epoch_);
  }

  // Takes the next reading of the lanes that are at their next horizon, given the costs of the
  // epoch so far.
  void Read(const Mask& where, const Costs& costs, const Lanes& end_value) {
    const Lanes stage_costs = total_.stage + costs.stage;
    reading_["bellman_loss"] = Stored(total_.loss + costs.loss);
    reading_["realized_regret"] = Stored(
        NegMulAdd(next_horizon_, truth_.average_cost(), stage_costs - truth_.cost_surplus()));
    reading_["updates"] = Stored(pass_.policy.learns() ? static_cast<double>(epoch_) : 0);
    reading_["final_gain_error"] = Stored(gain_error_);
    reading_["final_parameter_error"] = Stored(parameter_error_);
    reading_["riccati_failures"] = Stored(riccati_failures_);
    reading_["unstable_epochs"] = Stored(unstable_epochs_);
    reading_["unstable_trajectories"] = Stored(Min(unstable_epochs_, 1));
    reading_["epoch_loss"] = Stored(costs.loss);
    reading_["end_value"] = Stored(end_value);
    if (unpriced_loop_ != nullptr && !reading_.left_off) {
      reading_["excess_cost"] = Stored(ExcessCost(truth_, *unpriced_loop_, stable_));
      unpriced_loop_ = nullptr;
    }
    HandOver(where);
  }

  // Infinite in a lane that has passed the last one.
  [[nodiscard]] const Lanes& next_horizon() const { return next_horizon_; }
  [[nodiscard]] Mask finished() const { return next_horizon_ == kUnlimited; }

 private:
  [[nodiscard]] LaneSet OwnLanes() const {
    return ((LaneSet{1} << kActiveLanes) - 1) << pack_.lane;
  }

  [[nodiscard]] double HorizonAt(double index) const {
    const auto h = static_cast<std::size_t>(index);
    return h < pass_.horizons.size() ? static_cast<double>(pass_.horizons[h]) : kUnlimited;
  }

  [[nodiscard]] Lanes SquaredError(const Matrix& estimate, int begin, int end) const {
    Lanes sum = 0;
    for (int i = begin; i < end; ++i) {
      const Lanes error = (i < estimate.rows ? estimate(i, 0) : 0) - truth_.theta(i, 0);
      sum = MulAdd(error, error, sum);
    }
    return sum;
  }

  // Gives the reading to the outcome, and moves those lanes on to their next horizons.
  void HandOver(const Mask& where) {
    const double first = Smallest(readings_);
    if (All(where & (readings_ == first))) {
      outcome_.Add(OwnLanes(), static_cast<std::size_t>(first), reading_);
      readings_ = first + 1;
      next_horizon_ = HorizonAt(first + 1);
      return;
    }
    const PerLane<double> indices = Stored(Select(where, readings_, -1));
    for (int lane = pack_.lane; lane < pack_.lane + kActiveLanes; ++lane) {
      if (indices[lane] < 0) continue;
      outcome_.Add(LaneSet{1} << lane, static_cast<std::size_t>(indices[lane]), reading_);
    }
    readings_ = readings_ + Indicator(where);
    next_horizon_ = EachLane(readings_, [this](double index) { return HorizonAt(index); });
  }

  const Pack& pack_;
  const Pass& pass_;
  const TruePlant& truth_;
  Outcome& outcome_;

  std::int64_t epoch_ = 0;
  // This epoch's, until a horizon asks for its excess cost. Most epochs pass none.
  const ClosedLoop* unpriced_loop_ = nullptr;
  Mask stable_ = NoLane();
  Mask always_stable_ = NoLane();  // under each plant of this epoch
  Costs total_{0, 0};              // of the epochs that have ended
  Lanes readings_ = 0;
  Lanes next_horizon_ = HorizonAt(0);
  Lanes gain_error_ = 0;
  Lanes visible_error_ = 0;
  Lanes parameter_error_ = 0;
  Lanes riccati_failures_ = 0;
  Lanes unstable_epochs_ = 0;
  Reading reading_;
  EpochOutcome this_epoch_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
