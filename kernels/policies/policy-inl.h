// Runs a learner, or a gain that is held, on its schedule.
#pragma once

#include <memory>

#include "kernels/policies/learner-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class Policy {
 public:
  explicit Policy(const PolicyContext& context)
      : model_(context.model), settings_(context.settings) {
    for (const LearnerType& type : LearnerTypes()) {
      if (settings_.kind != nullptr && settings_.kind->name == type.kind.name)
        learner_ = type.make(context);
    }
    if (!settings_.schedule.triggered()) return;
    // λI for z = (x, u) is λ C C' for z = (x, u + K0 x).
    const Matrix C = Shear(Matrix(model_.K0));
    V_ = settings_.schedule.trigger_ridge * Outer(C);
  }

  Action Start() {
    const int estimated = learner_ ? settings_.kind->EstimatedCount(model_.basis) : 0;
    Action usual{Matrix(settings_.first_gain), Matrix::Zero(estimated, 1)};
    return Scheduled(learner_ ? learner_->Start(std::move(usual)) : std::move(usual), 0, 0);
  }

  Action Update(const EpochData& data) {
    if (V_.rows > 0) V_ = V_ + data.AboutNominalGain().zz;
    return Scheduled(learner_ ? learner_->Update(data) : Action{data.action().K}, data.epoch() + 1,
                     data.end_time());
  }

 private:
  [[nodiscard]] Action Scheduled(Action action, std::int64_t epoch, const Lanes& start) const {
    const Schedule& schedule = settings_.schedule;
    action.until = {schedule.Length(epoch), V_, schedule.min_epoch};
    if (!schedule.explores()) return action;

    const auto deviation = [&](double time) { return schedule.ExplorationStd(epoch, time); };
    const Lanes sigma =
        schedule.triggered() ? EachLane(start, deviation) : deviation(Largest(start));
    const Matrix identity = Matrix::Identity(model_.inputs());
    action.E = action.E.rows == 0
                   ? sigma * identity
                   : Cholesky(Outer(action.E).PlusDiagonal(sigma * sigma)).Colour(identity);
    return action;
  }

  const Model& model_;
  const PolicySettings& settings_;
  std::unique_ptr<Learner> learner_;
  Matrix V_;  // of the determinant trigger
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
