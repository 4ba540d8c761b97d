#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/policies/key.h"

namespace regretta::kernels {

// What the engine needs to know of a policy that learns. Nothing outside this folder tests a name.
struct LearnerKind {
  // One that needs kModelOrData acts on its first estimate, however poor that is.
  enum class Needs : std::uint8_t { kNothing, kModelOrData, kModel, kAllEntriesUnknown };
  enum class Estimates : std::uint8_t { kVisiblePart, kAllParameters };
  // Which theory of the estimate's error holds. It gives the predicted slope, and for Algorithm 1
  // the control variate too.
  enum class Theory : std::uint8_t { kNone, kAlgorithm1, kEfficient };
  static constexpr double kOnTrigger = 0;

  std::string_view name;
  std::string_view summary;
  std::span<const Key> options = {};  // its own keys; those that every learner takes are left out
  Needs needs = Needs::kModelOrData;
  bool needs_timetable = false;  // whether it refuses the determinant trigger
  Estimates estimates = Estimates::kAllParameters;
  Theory theory = Theory::kNone;
  // The default ratio of one epoch's length to the last one's, or kOnTrigger. A learner of all
  // parameters keeps to it only where a ball holds its gains stable.
  double growth = 2;
  bool explores = false;         // whether the schedule's exploration is on by default
  bool weighs_by_noise = false;  // whether its least squares are in units of the noise
  // Whether it weighs the risk in its posterior. It then needs a Prior even with a ridge, and can
  // afford longer epochs on a large plant.
  bool cautious = false;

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
