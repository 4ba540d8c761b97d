// What the kernel is asked to simulate. A pass is one policy on one true plant, with its losses
// read at one horizon or several. These are views: the caller owns the numbers.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "kernels/model.h"
#include "kernels/noise/law.h"
#include "kernels/policies/batch.h"
#include "kernels/policies/kind.h"
#include "kernels/policies/schedule.h"
#include "kernels/truth.h"

namespace regretta::kernels {

struct NoiseSource {
  Distribution distribution;
  Constant samples;  // of recorded noise, row by row
  std::uint64_t seed = 0;
  // Further recordings follow the first in memory. Trajectory i meets recording i, or the last.
  std::int64_t recordings = 1;
};

struct Warmup {
  std::int64_t steps = 0;  // 0: none
  double exploration_std = 0;
  Constant gain;
  Constant shape = {};  // a column that multiplies each input's noise; empty: ones
};

// Once ‖x‖ passes the bound, `gain` is played for that many steps.
struct Safeguard {
  double state_norm = 0;
  std::int64_t steps = 0;
  Constant gain;
};

// A policy with every default chosen.
struct PolicySettings {
  const LearnerKind* kind = nullptr;  // of a built-in learner
  const Options* options = nullptr;   // the values of that kind's own keys
  // Or else the user's policy for this batch. With no policy at all, the first gain is held.
  EpochPolicy* each_epoch = nullptr;
  StepPolicy* each_step = nullptr;
  double rho_max = std::numeric_limits<double>::infinity();
  Prior prior;  // empty if least squares with a ridge take its place
  // The diagonal of V₀ in V = V₀ + Σ z z', for z = (x, u), which the trigger and optimism use.
  Constant prior_gram;
  Schedule schedule;
  Constant exploration_shape;  // of the schedule's noise, as in Warmup
  Constant first_gain;
  bool may_choose_first_gain = false;  // whether `first_gain` is only the nominal plant's
  Warmup warmup;
  std::optional<Safeguard> safeguard;

  [[nodiscard]] bool outside() const { return each_epoch != nullptr || each_step != nullptr; }
  [[nodiscard]] bool learns() const { return kind != nullptr || outside(); }
};

// FCE's next loss per step, to second order in the error e of its estimate: c + g'e + e'He.
struct ControlVariate {
  Constant left_inverse;  // of L_K, acting on a closed loop in the plant's coordinates, row by row
  Constant gradient;      // g
  Constant hessian;       // H
  Constant bias;          // maps K − K0, row by row, to the error that it causes through (19)
  Constant trace_weight;  // E δ'Hδ = tr(trace_weight · V̄⁻¹)
  // How much of the correction each epoch takes. It is less than 1 where projections act.
  std::span<const double> weights;
};

// Is shown each step of one trajectory, in the user's coordinates.
class Tracer {
 public:
  struct Step {
    Constant x, u;
    Constant gain;
    Constant estimate;  // the leading coordinates in the model's basis; the others are 0
    double loss = 0;
  };

  virtual ~Tracer() = default;
  [[nodiscard]] virtual std::int64_t trajectory() const = 0;
  virtual void Add(const Step& step) = 0;
  // A value that the policy recorded, which holds from the next step on.
  virtual void Record(std::string_view name, double value) = 0;
};

struct Pass {
  Truth truth;
  PolicySettings policy;
  std::span<const std::int64_t> horizons;  // increasing
  // The epochs that are recorded one by one, if any. A thinned pack leaves off after them.
  std::span<const Epoch> epochs = {};
  bool thinned = false;
  // Record each epoch's expected loss given its start, in place of the realized one.
  bool conditional = false;
  std::optional<ControlVariate> control_variate = {};
  // An epoch of this many steps may be leapt. On a timetable it draws its own noise if it is not,
  // and on the trigger no leap begins before this time.
  std::int64_t leap_after = std::numeric_limits<std::int64_t>::max();
  Tracer* tracer = nullptr;

  // Whether every step is looked at, so that the trajectories keep no common clock.
  [[nodiscard]] bool staggered() const {
    return policy.each_step == nullptr &&
           (policy.schedule.triggered() || policy.safeguard || tracer != nullptr);
  }
};

}  // namespace regretta::kernels
