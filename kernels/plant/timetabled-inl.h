// The true plant under a policy whose epochs end at times that are known in advance. All the
// trajectories of a pack then keep one clock, several passes can share each chunk of noise, and an
// epoch's expectations follow from its start.
#pragma once

#include <algorithm>
#include <optional>

#include "kernels/kernel.h"

#include "kernels/plant/control_variate-inl.h"
#include "kernels/plant/fixed_epoch-inl.h"
#include "kernels/plant/leap-inl.h"
#include "kernels/plant/recorder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class TimetabledPlant {
 public:
  TimetabledPlant(const Pack& pack, const Pass& pass, TruePlant& truth, Outcome& outcome)
      : pack_(pack),
        pass_(pass),
        truth_(truth),
        recorder_(pack, pass, truth, outcome),
        x_(pass.truth.x0) {}

  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] double time() const {
    return static_cast<double>(start_ + (epoch_ ? epoch_->age() : 0));
  }

  void Advance(Turn& turn, NoiseChunk& draws) {
    if (std::exchange(warms_up_, false)) {
      recorder_.Record(turn.action);
      return WarmUp(pack_, pass_, truth_, turn);
    }
    if (!epoch_) Begin(turn.action);
    if (finished_) return;
    if (length_ >= pass_.leap_after) return LeapOrStep(turn);
    while (epoch_->age() < length_ && !finished_) {
      if (draws.steps() == 0) return;
      if (epoch_->age() == AgeAtChange()) ChangeRealized(turn.action);
      epoch_->RunTo(std::min({length_, AgeAtHorizon(), AgeAtChange()}), draws);
      if (epoch_->age() == AgeAtHorizon()) ReadRealized();
    }
    if (!finished_) End(turn, epoch_->rollout().Sums());
  }

 private:
  void Begin(const Action& action) {
    length_ = action.until;
    truth_.MoveTo(static_cast<double>(start_));
    changed_at_ = 0;
    epoch_.emplace(pass_, truth_, action, x_, StreamOf(Purpose::kEpochProcess));
    recorder_.BeginEpoch(index_, action, epoch_->loop());
    if (!pass_.conditional) return;
    const bool leaves_off = pass_.thinned && index_ + 1 == std::ssize(pass_.epochs);
    while (!finished_ && (leaves_off || AgeAtHorizon() <= length_)) {
      while (AgeAtChange() < AgeAtHorizon()) ChangeExpected(action);
      ReadExpected(std::min(length_, AgeAtHorizon()));
    }
  }

  void End(Turn& turn, EpochSums sums) {
    const ClosedLoop& loop = epoch_->loop();
    if (pass_.conditional) {
      recorder_.EndEpoch(ExpectedCosts(WholeForecast(), length_));
    } else {
      recorder_.EndEpoch(loop.CostsOf(truth_, sums.whole_gram));
    }
    if (pass_.control_variate) {
      correction_ = pass_.control_variate->weights[index_ + 1] *
                    ControlVariateTerm(*pass_.control_variate, loop, turn.action.K - pack_.model.K0,
                                       WholeForecast(), sums);
    }
    x_ = sums.end;
    start_ += length_;
    epoch_.reset();
    forecast_.reset();
    turn.data.emplace(
        pack_.model, turn.action,
        EpochData::Timing{index_++, static_cast<double>(length_), static_cast<double>(start_),
                          pass_.policy.schedule.forgetting},
        truth_.coordinates.from, std::move(sums));
  }

  // A horizon early in a long epoch is stepped to, and a later one is read in expectation. An epoch
  // in which the plant changes has no limit law, and is stepped through.
  void LeapOrStep(Turn& turn) {
    const bool steady = AgeAtChange() >= length_;
    Stream noise(pack_.noise.distribution, StreamOf(Purpose::kEpochProcess), x_.rows, length_);
    while (!finished_ && AgeAtHorizon() <= length_) {
      if (steady && AgeAtHorizon() >= pass_.leap_after) {
        ReadExpected(AgeAtHorizon());
      } else {
        StepTo(AgeAtHorizon(), turn.action, noise, !NoLane());
        ReadRealized();
      }
    }
    if (finished_) return;
    if (!steady) {
      StepTo(length_, turn.action, noise, !NoLane());
      return End(turn, epoch_->rollout().Sums());
    }
    const Mask leaps = MixesFastEnough(epoch_->loop(), length_);
    EpochSums sums = Leap(truth_, epoch_->loop(), WholeForecast(), StreamOf(Purpose::kLeap));
    if (All(leaps)) return End(turn, std::move(sums));
    StepTo(length_, turn.action, noise, !leaps);
    End(turn, Select(leaps, sums, epoch_->rollout().Sums()));
  }

  void StepTo(std::int64_t age, const Action& action, Stream& noise, const Mask& needed) {
    while (AgeAtChange() < age && !pack_.supervisor.Stopped()) {
      epoch_->RunTo(AgeAtChange(), noise, needed, pack_.supervisor);
      ChangeRealized(action);
    }
    epoch_->RunTo(age, noise, needed, pack_.supervisor);
  }

  void ChangeRealized(const Action& action) {
    x_ = epoch_->rollout().x();
    ChangePlant(action, epoch_->rollout().Gram());
  }

  // Only a gain that is held for ever has its expectations taken across a change. Any x whose outer
  // product is the state's second moment then stands for the state.
  void ChangeExpected(const Action& action) {
    const Forecast forecast(truth_, epoch_->loop(), x_, AgeAtChange() - changed_at_, false);
    x_ = Cholesky(forecast.end_moment).Colour(Matrix::Identity(x_.rows));
    const Matrix& earlier = epoch_->loop().earlier_gram;
    ChangePlant(action, earlier.rows > 0 ? earlier + forecast.whole_gram : forecast.whole_gram);
  }

  void ChangePlant(const Action& action, const Matrix& gram) {
    changed_at_ = AgeAtChange();
    epoch_->ChangePlant(truth_, static_cast<double>(start_ + changed_at_), gram, action);
    recorder_.Judge(action, epoch_->loop());
  }

  void ReadRealized() {
    Read(epoch_->loop().CostsOf(truth_, epoch_->rollout().Gram()),
         EndMoment(truth_, epoch_->loop(), x_, AgeAtHorizon() - changed_at_));
  }

  void ReadExpected(std::int64_t steps) {
    const Forecast forecast(truth_, epoch_->loop(), x_, steps - changed_at_, false);
    Read(ExpectedCosts(forecast, steps), forecast.end_moment);
  }

  void Read(const Costs& costs, const Matrix& end_moment) {
    recorder_.Read(!NoLane(), costs, Dot(truth_.P, end_moment));
    finished_ = ++horizons_read_ == pass_.horizons.size();
    if (finished_) recorder_.EndEpoch(costs);
  }

  [[nodiscard]] Costs ExpectedCosts(const Forecast& forecast, std::int64_t steps) const {
    Costs costs = epoch_->loop().CostsSinceChange(truth_, forecast.whole_gram);
    costs.loss = NegMulAdd(static_cast<double>(steps), correction_, costs.loss);
    return costs;
  }

  const Forecast& WholeForecast() {
    if (!forecast_) {
      forecast_.emplace(truth_, epoch_->loop(), x_, length_, epoch_->drops_first());
    }
    return *forecast_;
  }

  // How old the epoch would be at the next horizon.
  [[nodiscard]] std::int64_t AgeAtHorizon() const {
    return pass_.horizons[horizons_read_] - start_;
  }

  // And at the next change of the plant.
  [[nodiscard]] std::int64_t AgeAtChange() const {
    return static_cast<std::int64_t>(
               std::min<double>(Smallest(truth_.until()), 2 * Schedule::kEndless)) -
           start_;
  }

  [[nodiscard]] StreamName StreamOf(Purpose purpose) const {
    return {pack_.noise.seed, pack_.first, purpose, index_};
  }

  const Pack& pack_;
  const Pass& pass_;
  TruePlant& truth_;
  Recorder recorder_;
  std::size_t horizons_read_ = 0;
  bool warms_up_ = pass_.policy.warmup.steps > 0;
  bool finished_ = false;

  // The epoch under way, or the next one.
  std::int64_t index_ = 0;
  std::int64_t start_ = 0;
  std::int64_t length_ = 0;
  std::int64_t changed_at_ = 0;  // its age when the plant last changed
  Matrix x_;                     // at that age
  Lanes correction_ = 0;         // the control variate, for each of its steps
  std::optional<FixedEpoch> epoch_;
  std::optional<Forecast> forecast_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
