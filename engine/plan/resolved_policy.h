// A policy with every default chosen. docs/study-file.md lists the rules.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/plan/views.h"
#include "kernels/pass.h"

namespace regretta {

// For one truth radius and the horizons of one pass. Every direction shares it.
struct ResolvedPolicy : kernels::PolicySettings {
  // Whether it is custom. Its object, `each_epoch` or `each_step`, is made for each batch.
  bool epoch_policy = false;
  bool step_policy = false;
  std::vector<kernels::Epoch> epochs;   // empty if they are not recorded one by one
  std::optional<double> fixed_radius;   // of Remark 3
  std::optional<double> stable_radius;  // if the default rho_max came from it
  bool greedy_by_default = false;       // it would explore, but nothing hidden seemed to matter

  // What the settings point into.
  std::shared_ptr<kernels::Options> option_values;
  Numbers numbers, prior_numbers;

  [[nodiscard]] bool is_custom() const { return epoch_policy || step_policy; }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the base's needs that object
  [[nodiscard]] bool learns() const { return kind != nullptr || is_custom(); }
  // Whether its gain is linear feedback that changes at known times only. The conditional loss
  // rests on that.
  [[nodiscard]] bool timetabled() const {
    return !step_policy && !safeguard && !schedule.triggered();
  }
  // Whether it may have an epoch of that many steps to leap, before the horizon.
  [[nodiscard]] bool CanLeap(std::int64_t steps, std::int64_t horizon) const {
    if (step_policy || safeguard || steps > horizon) return false;
    return schedule.triggered() ? steps <= schedule.max_epoch : !epochs.empty();
  }
  [[nodiscard]] bool EstimatesVisiblePart() const {
    return kind != nullptr && kind->estimates == kernels::LearnerKind::Estimates::kVisiblePart;
  }
  [[nodiscard]] kernels::LearnerKind::Theory theory() const {
    return kind != nullptr ? kind->theory : kernels::LearnerKind::Theory::kNone;
  }
  // The value of one of the kind's keys, which is infinite if it holds no number.
  [[nodiscard]] double Option(const kernels::Key& key) const {
    return kind != nullptr ? options->Find(key).value_or(kernels::kUnlimited) : kernels::kUnlimited;
  }
  // The radius of the ball onto which an estimate from that many steps is projected.
  [[nodiscard]] double Radius(std::int64_t steps) const;
};

// The very double that a user would type, so that a default is the same on every machine.
[[nodiscard]] double FourDigits(double x);

}  // namespace regretta
