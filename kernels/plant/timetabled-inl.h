// The true plant under a policy whose epochs end at times that are known in advance. All the
// trajectories of a pack then keep one clock, several passes can share each chunk of noise, and an
// epoch's expectations follow from its start.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include "kernels/kernel.h"

#include "kernels/plant/control_variate-inl.h"
#include "kernels/plant/leap-inl.h"
#include "kernels/plant/recorder-inl.h"
#include "kernels/plant/rollout-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The steps of an epoch whose length is known, with its exploration.
class FixedEpoch {
 public:
  FixedEpoch(const Pass& pass, const Action& action, const Matrix& x, const StreamName& stream)
      : loop_(pass.truth, action.K, action.E),
        rollout_(pass.truth, loop_, x, Clock::kCommon),
        drops_first_(pass.policy.kind != nullptr && pass.policy.kind->drops_first_transition) {
    if (loop_.added() == 0) return;
    eta_.emplace(Distribution{}, stream.For(Purpose::kExploration, stream.epoch), loop_.added(),
                 std::min(action.until.steps, pass.horizons.back() + pass.policy.warmup.steps));
  }

  [[nodiscard]] const ClosedLoop& loop() const { return loop_; }
  [[nodiscard]] const Rollout& rollout() const { return rollout_; }
  [[nodiscard]] std::int64_t age() const { return age_; }
  [[nodiscard]] bool drops_first() const { return drops_first_; }

  // Takes steps from the front of the chunk, until it runs out or the epoch is that old.
  template <class Sample>
  void RunTo(std::int64_t age, Chunk<Sample>& draws) {
    while (draws.steps > 0 && age_ < age) {
      const bool dropped = drops_first_ && age_ == 0;
      const std::int64_t most = dropped ? 1 : std::min<std::int64_t>(age - age_, draws.steps);
      const Chunk<float> eta = eta_ ? eta_->Take(most) : Chunk<float>();
      const Chunk<Sample> taken = draws.Take(eta_ ? eta.steps : most);
      if (dropped) {
        rollout_.StepAndDrop(!NoLane(), Matrix(Beside(rollout_.x().T(), MatrixOf(eta)).T()), taken);
      } else {
        rollout_.Run(taken, eta);
      }
      age_ += taken.steps;
    }
  }

  // The same on noise of its own. Lanes outside `needed` may be left behind.
  void RunTo(std::int64_t age, Stream& noise, const Mask& needed, const Supervisor& supervisor) {
    while (age_ < age && !supervisor.Stopped()) {
      Chunk<float> draws = noise.Take(age - age_);
      RunTo(age, draws);
      // A lane that has overflowed has diverged, however long the epoch goes on.
      if (!Any(needed & (SquaredNorm(rollout_.x()) <= std::numeric_limits<double>::max()))) return;
    }
  }

 private:
  ClosedLoop loop_;
  Rollout rollout_;
  bool drops_first_;
  std::int64_t age_ = 0;
  std::optional<Stream> eta_;
};

// The steps before t = 0, whose data count and whose loss does not.
inline EpochData WarmUp(const Pack& pack, const Pass& pass, Action& action) {
  const auto& [steps, exploration_std, gain] = pass.policy.warmup;
  action.K = Matrix(gain);
  action.E = exploration_std > 0 ? exploration_std * Matrix::Identity(gain.rows) : Matrix();
  action.until = {steps};
  const StreamName name{pack.noise.seed, pack.first, Purpose::kEpochProcess, kWarmupEpoch};
  FixedEpoch epoch(pass, action, Matrix(pass.truth.x0), name);
  Stream noise(pack.noise.distribution, name, gain.cols, steps);
  epoch.RunTo(steps, noise, !NoLane(), pack.supervisor);
  return {pack.model,
          action,
          {kWarmupEpoch, static_cast<double>(steps), 0},
          pass.truth.coordinates.from,
          epoch.rollout().Sums()};
}

class TimetabledPlant {
 public:
  TimetabledPlant(const Pack& pack, const Pass& pass, Outcome& outcome)
      : pack_(pack), pass_(pass), recorder_(pack, pass, outcome), x_(pass.truth.x0) {}

  [[nodiscard]] bool finished() const { return finished_; }

  // Plays the action to its end, and returns the epoch's data. There are none if the last horizon
  // comes first, or if the draws run out, and then the next call carries on with more.
  template <class Sample>
  std::optional<EpochData> Advance(const Action& action, Chunk<Sample>& draws) {
    if (!epoch_ && !finished_) Begin(action);
    if (finished_) return std::nullopt;
    if (length_ >= pass_.leap_after) return LeapOrStep(action);
    while (epoch_->age() < length_ && !finished_) {
      if (draws.steps == 0) return std::nullopt;
      epoch_->RunTo(std::min(length_, AgeAtHorizon()), draws);
      if (epoch_->age() == AgeAtHorizon()) ReadRealized();
    }
    if (finished_) return std::nullopt;
    return End(action, epoch_->rollout().Sums());
  }

 private:
  void Begin(const Action& action) {
    length_ = action.until.steps;
    epoch_.emplace(pass_, action, x_, StreamOf(Purpose::kEpochProcess));
    recorder_.BeginEpoch(index_, action, epoch_->loop());
    if (!pass_.conditional) return;
    const bool leaves_off = pass_.thinned && index_ + 1 == std::ssize(pass_.epochs);
    while (!finished_ && (leaves_off || AgeAtHorizon() <= length_)) {
      ReadExpected(std::min(length_, AgeAtHorizon()));
    }
  }

  std::optional<EpochData> End(const Action& action, EpochSums sums) {
    if (pack_.supervisor.Stopped()) {
      finished_ = true;
      return std::nullopt;
    }
    const ClosedLoop& loop = epoch_->loop();
    if (pass_.conditional) {
      recorder_.EndEpoch(ExpectedCosts(WholeForecast(), length_));
    } else {
      recorder_.EndEpoch(loop.CostsOf(pass_.truth, sums.whole_gram));
    }
    if (pass_.control_variate) {
      correction_ = pass_.control_variate->weights[index_ + 1] *
                    ControlVariateTerm(*pass_.control_variate, loop, action.K - pack_.model.K0,
                                       WholeForecast(), sums);
    }
    x_ = sums.end;
    start_ += length_;
    epoch_.reset();
    forecast_.reset();
    return EpochData(pack_.model, action,
                     {index_++, static_cast<double>(length_), static_cast<double>(start_)},
                     pass_.truth.coordinates.from, std::move(sums));
  }

  // A horizon early in a long epoch is stepped to, and a later one is read in expectation.
  std::optional<EpochData> LeapOrStep(const Action& action) {
    Stream noise(pack_.noise.distribution, StreamOf(Purpose::kEpochProcess), x_.rows, length_);
    while (!finished_ && AgeAtHorizon() <= length_) {
      if (AgeAtHorizon() >= pass_.leap_after) {
        ReadExpected(AgeAtHorizon());
      } else {
        epoch_->RunTo(AgeAtHorizon(), noise, !NoLane(), pack_.supervisor);
        ReadRealized();
      }
    }
    if (finished_) return std::nullopt;
    const Mask leaps = MixesFastEnough(epoch_->loop(), length_);
    EpochSums sums = Leap(pass_.truth, epoch_->loop(), WholeForecast(), StreamOf(Purpose::kLeap));
    if (All(leaps)) return End(action, std::move(sums));
    epoch_->RunTo(length_, noise, !leaps, pack_.supervisor);
    return End(action, Select(leaps, sums, epoch_->rollout().Sums()));
  }

  void ReadRealized() {
    Read(epoch_->loop().CostsOf(pass_.truth, epoch_->rollout().Gram()),
         EndMoment(pass_.truth, epoch_->loop(), x_, AgeAtHorizon()));
  }

  void ReadExpected(std::int64_t steps) {
    const Forecast forecast(pass_.truth, epoch_->loop(), x_, steps, false);
    Read(ExpectedCosts(forecast, steps), forecast.end_moment);
  }

  void Read(const Costs& costs, const Matrix& end_moment) {
    recorder_.Read(!NoLane(), costs, Dot(pass_.truth.P, end_moment));
    finished_ = ++horizons_read_ == pass_.horizons.size();
    if (finished_) recorder_.EndEpoch(costs);
  }

  [[nodiscard]] Costs ExpectedCosts(const Forecast& forecast, std::int64_t steps) const {
    Costs costs = epoch_->loop().CostsOf(pass_.truth, forecast.whole_gram);
    costs.loss = NegMulAdd(static_cast<double>(steps), correction_, costs.loss);
    return costs;
  }

  const Forecast& WholeForecast() {
    if (!forecast_) {
      forecast_.emplace(pass_.truth, epoch_->loop(), x_, length_, epoch_->drops_first());
    }
    return *forecast_;
  }

  // How old the epoch would be at the next horizon.
  [[nodiscard]] std::int64_t AgeAtHorizon() const {
    return pass_.horizons[horizons_read_] - start_;
  }

  [[nodiscard]] StreamName StreamOf(Purpose purpose) const {
    return {pack_.noise.seed, pack_.first, purpose, index_};
  }

  const Pack& pack_;
  const Pass& pass_;
  Recorder recorder_;
  std::size_t horizons_read_ = 0;
  bool finished_ = false;

  // The epoch under way, or the next one.
  std::int64_t index_ = 0;
  std::int64_t start_ = 0;
  std::int64_t length_ = 0;
  Matrix x_;              // at its start
  Lanes correction_ = 0;  // the control variate, for each of its steps
  std::optional<FixedEpoch> epoch_;
  std::optional<Forecast> forecast_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
