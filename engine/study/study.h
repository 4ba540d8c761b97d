// A study as its author states it. Each struct is a table of the study file, and each field a key.
// An empty optional is a key left out, for which the plan chooses a value.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/model/family.h"
#include "engine/study/custom_policy.h"
#include "engine/study/limits.h"
#include "engine/study/source.h"
#include "engine/study/stacked.h"
#include "kernels/noise/law.h"
#include "kernels/policies/key.h"

namespace regretta {

using kernels::Law, kernels::OptionValue;

// What the learners know.
struct System {
  Family family;
  std::vector<std::string> parameter_names;  // one for each parameter
  Vector x0;                                 // empty: zero
  std::optional<double> rank_tolerance;
  std::optional<Matrix> gain;  // the learners' first gain, and the one that `nominal` holds
  bool has_model = true;       // false if A and B were left out; family.nominal is then zero
  // The standard deviation of each θ_i, from `uncertainty` or `std`. The θ_i are independent, with
  // mean 0, and a deviation of 0 means known. It is empty if the study states none. A study that
  // gives `std` to only some parameters is refused, as the others could be known or merely vague.
  Vector deviations;
};

struct Noise {
  Law law = Law::kGaussian;
  Matrix W;                 // empty: the mean of w w' over the samples, or else the identity
  double degrees = 0;       // of Student's t
  Matrix samples;           // of recorded noise: row t is w_{t+1}
  Stacked recordings = {};  // those of each trajectory; checking sets `samples` to the first

  [[nodiscard]] bool HasFourthMoment() const { return law != Law::kStudentT || degrees > 4; }
};

// From step `at` on the true plant is another, to which it moves in a straight line from step
// at − ramp. It is given as θ or as matrices, and a matrix that is empty stays as it was.
struct Change {
  std::int64_t at = 0;
  std::int64_t ramp = 0;
  Plant plant = {};
  Vector theta = {};
};

// The true plants θ = radius · T^(−decay) · direction / ‖direction‖. The file's `theta` is one
// direction, its norm as the radius, and no decay.
struct Truth {
  struct Axes {};  // each axis with both signs, and a few mixtures of them
  struct Spread {
    int count = 0;
  };
  enum class Subspace : std::uint8_t { kVisible, kInvisible, kHarmful };

  std::variant<Axes, std::vector<Vector>, Spread, Subspace> directions;
  std::vector<double> radii;
  double decay = 0;
  // The true plant itself, in place of the fields above. Once the study is checked it is complete:
  // a matrix that was left out is the nominal one.
  std::optional<Plant> plant = {};

  // Trajectory i meets plant i of these, or one that is drawn from System::deviations. Checking
  // then sets the fields above to a plant that stands for them all: the first of a stack of
  // matrices, the largest θ, or the model.
  Stacked A_stack = {}, B_stack = {};
  Stacked theta_stack = {};  // each θ is one row
  bool drawn = false;

  std::vector<Change> changes = {};  // in order of time

  [[nodiscard]] std::int64_t stacked() const {
    return std::max({A_stack.count(), B_stack.count(), theta_stack.count()});
  }
  [[nodiscard]] bool by_trajectory() const { return drawn || stacked() > 0; }
  // Whether the directions and the radii come to one θ, which does not shrink with T.
  [[nodiscard]] bool is_one_theta() const {
    const auto* list = std::get_if<std::vector<Vector>>(&directions);
    return list != nullptr && list->size() == 1 && radii.size() == 1 && decay == 0;
  }
  // Whether every step of every trajectory of a cell meets the same plant, as the theory assumes.
  [[nodiscard]] bool is_fixed() const { return !by_trajectory() && changes.empty(); }
};

enum class Estimator : std::uint8_t { kPlain, kReduced };

constexpr std::string_view NameOf(Estimator estimator) {
  return estimator == Estimator::kPlain ? "plain" : "reduced";
}

// The file's [study] table.
struct Sampling {
  std::vector<std::int64_t> horizons;  // increasing
  std::int64_t trajectories = 10000;
  std::uint64_t seed = 1;
  std::optional<double> relative_stderr;
  Estimator estimator = Estimator::kPlain;
  std::optional<std::int64_t> leap_after;
  bool keep_trajectories = false;
  bool floor = false;
  std::vector<double> quantiles{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99};  // increasing
};

// Steps taken before t = 0, whose data count and whose loss does not.
struct Warmup {
  std::optional<std::int64_t> steps;
  std::optional<double> exploration_std;
  std::optional<Matrix> gain;
};

// Once ‖x‖ passes `state_norm`, the learner plays System::gain for `steps` steps, and is charged.
struct Safeguard {
  double state_norm = 0;
  std::int64_t steps = 0;
};

// Tells the versions of a custom policy's code apart. Results are reused only under the same one.
struct Fingerprint {
  std::string digest;
  // If not empty, what the code depends on that the digest cannot follow. Nothing is then reused.
  std::string unreadable;
};

struct Policy {
  struct Linear {};       // growth = "linear"
  struct Determinant {};  // growth = "determinant"
  struct TruthRadius {};  // fixed_radius = "truth"

  std::string kind;  // "nominal", "fixed", a built-in learner, or "custom"
  std::string name;  // empty: the kind
  std::optional<Matrix> gain;
  std::optional<std::int64_t> first_epoch;
  std::optional<std::variant<double, Linear, Determinant>> growth;
  std::optional<double> exploration_std;
  std::optional<double> exploration_decay;
  std::optional<Warmup> warmup;
  std::optional<double> c_rho;
  std::optional<double> rho_max;
  std::optional<double> matrix_radius;
  std::optional<std::variant<double, TruthRadius>> fixed_radius;
  std::optional<double> ridge;  // of a learner, or of a custom policy's trigger
  std::optional<bool> pool;
  std::optional<double> scale;
  CustomPolicyFactory custom;  // kind "custom" takes this, or one of the next two
  EpochPolicyFactory epoch_policy;
  StepPolicyFactory step_policy;
  Fingerprint fingerprint;                // of that code
  std::optional<std::int64_t> min_epoch;  // under the determinant trigger
  std::optional<std::int64_t> max_epoch;
  std::optional<Safeguard> safeguard;
  std::optional<double> forgetting;
  // A learner's other keys, such as `g1`, or the numbers in a custom policy's `options`.
  std::map<std::string, OptionValue, std::less<>> options;

  // The values that this policy takes in a sweep. A nested key is written as in "warmup_steps".
  std::vector<std::pair<std::string, double>> swept;
  std::string base_name;             // the name without the swept values
  std::optional<std::size_t> table;  // the [[policy]] table that it was read from
};

// One of a learner's own keys, whether it has a field or is in `options`. Empty if it was left out.
std::optional<OptionValue> StatedOption(const Policy& policy, std::string_view name);

struct Study {
  std::string title;
  System system;
  Noise noise;
  Truth truth;
  Sampling sampling;
  std::vector<Policy> policies;
  Source source;  // empty for a study built in code

  // Trajectory i takes entry i of each stack, so no stack may run out.
  [[nodiscard]] std::int64_t MostTrajectories() const {
    std::int64_t most = kMaxTrajectories;
    for (const std::int64_t length : {truth.stacked(), noise.recordings.count()}) {
      if (length > 0) most = std::min(most, length);
    }
    return most;
  }
};

}  // namespace regretta
