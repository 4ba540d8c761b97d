#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/policies/keys.h"

namespace regretta::kernels {

// What the engine needs to know of a policy that learns. Nothing outside this folder tests a name.
struct LearnerKind {
  enum class Needs : std::uint8_t { kNothing, kModel, kAllEntriesUnknown };
  enum class Estimates : std::uint8_t { kVisiblePart, kAllParameters };
  // Which theory of the estimate's error holds. It gives the predicted slope, and for Algorithm 1
  // the control variate too.
  enum class Theory : std::uint8_t { kNone, kAlgorithm1, kEfficient };
  static constexpr double kOnTrigger = 0;

  std::string_view name;
  std::string_view summary;
  Needs needs = Needs::kNothing;
  bool needs_timetable = false;  // whether it refuses the determinant trigger
  Estimates estimates = Estimates::kAllParameters;
  Theory theory = Theory::kNone;
  double growth = 2;  // the default ratio of one epoch's length to the last one's, or kOnTrigger
  bool explores = false;                // whether the schedule's exploration is on by default
  bool weighs_by_noise = false;         // whether its least squares are in units of the noise
  bool drops_first_transition = false;  // whether its sums leave out each epoch's first step
  // Whether it guards against its own errors. It then needs neither a model nor a warm-up, fits its
  // ridge to the data, and ends its epochs on the trigger if it has no ball.
  bool starts_safely = false;

  // The list of learners fills these in from the policy's function Choose.
  std::span<const Key> options = {};  // its own keys; those that every learner takes are left out
  void (*choose)(Keys&) = nullptr;

  // Whether its epochs end on the trigger when the study states no growth. `bounded` says that the
  // study states min_epoch or max_epoch, which only the trigger has.
  [[nodiscard]] bool TriggersByDefault(bool bounded) const {
    return growth == kOnTrigger || (starts_safely && bounded);
  }

  // How many of the basis's leading directions it estimates.
  [[nodiscard]] int EstimatedCount(const auto& basis) const {
    return estimates == Estimates::kVisiblePart ? basis.visible : basis.dimension;
  }
};

// The built-in learners. `nominal` and `fixed` hold one gain, and are not among them.
std::span<const LearnerKind> LearnerKinds();

// The learner of that name, or null.
const LearnerKind* FindLearnerKind(std::string_view name);

}  // namespace regretta::kernels
