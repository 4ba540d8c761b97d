// What passes between a policy and the plant: an action one way, and an epoch's data the other.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/model.h"
#include "kernels/policies/schedule.h"

#include "kernels/algebra/cholesky-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// u = −K x + E η for a whole epoch, with standard normal η, and the estimate that this rests on.
struct Action {
  Matrix K;
  Matrix estimate = {};  // the leading coordinates in the model's basis; the others are 0
  Mask projected = Mask();
  Mask riccati_failed = Mask();
  Matrix E = {};  // empty: no exploration
  // The length of the epoch, unless the trigger ends it sooner. The schedule sets it.
  std::int64_t until = Schedule::kEndless;
  bool drops_first = false;  // whether the epoch's data are to leave out its first transition
  Matrix u = {};             // in place of all the above, for one step
  std::vector<std::pair<std::string_view, Lanes>> recorded = {};  // for the results, by name
};

// The sums of an epoch as the plant forms them: in its own coordinates, and over the regressor
// s = (x, v), where u = −K x + E v. If E is empty, s is x alone.
struct EpochSums {
  // Σ x_{t+1} x_{t+1}', over the transitions that the policy learns from.
  [[nodiscard]] Matrix NextGram() const {
    if (next_gram.rows > 0) return next_gram;
    return gram.Block(0, 0, end.rows, end.rows) - Outer(start) + Outer(end);
  }

  // Over the transitions that the policy learns from:
  Matrix gram;            // Σ s_t s_t'
  Matrix cross;           // Σ x_{t+1} s_t'
  Matrix next_gram = {};  // if they were leapt; otherwise it follows from the others
  Matrix start = {};      // the first state, if they were stepped

  Matrix whole_gram = {};  // Σ s_t s_t' over every step, for the loss
  Matrix end;              // the state that the next epoch starts from
  // In place of the sums, for the warm-up of a policy that acts at every step: a row (x_t, u_t) in
  // the user's coordinates for each step, and one more for the last state.
  Matrix path = {};
};

// Sums over transitions, for some regressor z.
struct Transitions {
  Matrix zz;  // Σ z z'
  Matrix xz;  // Σ x_next z'
};

// The matrix that takes the regressor s to (x, u + C x), where x = from · x̃.
inline Matrix ToStateAndInput(Constant from, const Matrix& K, const Matrix& E, Constant C) {
  const int n = from.rows;
  Matrix T = Matrix::Zero(n + C.rows, n + E.cols);
  T.Place(0, 0, from);
  T.Place(n, 0, (C - K) * from);
  T.Place(n, n, E);
  return T;
}

// An epoch that has ended, in the user's coordinates. Each sum is formed when it is asked for.
class EpochData {
 public:
  struct Timing {
    std::int64_t epoch = 0;  // kWarmupEpoch for a warm-up
    Lanes steps;
    Lanes end_time;
    double forgetting = 1;
  };

  // `from` takes the plant's coordinates to the user's. If `safeguarded`, v is whatever was added
  // to −K x, by the action or by a safeguard.
  EpochData(const Model& model, const Action& action, const Timing& timing, Constant from,
            EpochSums sums, bool safeguarded = false)
      : model_(model),
        action_(action),
        timing_(timing),
        from_(from),
        sums_(std::move(sums)),
        safeguarded_(safeguarded) {}

  [[nodiscard]] std::int64_t epoch() const { return timing_.epoch; }
  [[nodiscard]] const Lanes& steps() const { return timing_.steps; }
  [[nodiscard]] const Lanes& end_time() const { return timing_.end_time; }
  // What is left after this epoch of a sum over the earlier ones: λ^N times as much.
  template <class Sum>
  [[nodiscard]] Sum Discounted(Sum earlier) const {
    const double forgetting = timing_.forgetting;
    const auto left_after = [=](double N) { return std::pow(forgetting, N); };
    if (forgetting < 1) earlier = EachLane(steps(), left_after) * earlier;
    return earlier;
  }

  // The action that was in force.
  [[nodiscard]] const Action& action() const { return action_; }

  [[nodiscard]] Matrix EndState() const { return from_ * sums_.end; }

  [[nodiscard]] const Matrix& path() const { return sums_.path; }

  // Σ x_next x_next'.
  [[nodiscard]] Matrix NextGram() const { return Congruence(from_, sums_.NextGram()); }

  // For z = x.
  [[nodiscard]] Transitions OfStates() const {
    const int n = from_.rows;
    return {Congruence(from_, sums_.gram.Block(0, 0, n, n)),
            from_ * sums_.cross.Cols(0, n) * from_.T()};
  }

  // For z = (x, u + C x).
  [[nodiscard]] Transitions OfStatesAndInputs(Constant C) const {
    const Matrix T =
        ToStateAndInput(from_, action_.K, safeguarded_ ? Matrix::Identity(C.rows) : action_.E, C);
    return {Congruence(T, sums_.gram), from_ * sums_.cross * T.T()};
  }

  // For z = (x, u + K0 x), which both a learner and its trigger need.
  [[nodiscard]] const Transitions& AboutNominalGain() const {
    if (!about_nominal_) about_nominal_ = OfStatesAndInputs(model_.K0);
    return *about_nominal_;
  }

  // The K for which least squares of x_next on x estimates A − BK. It is the action's, unless a
  // safeguard has played another gain for some of the steps.
  [[nodiscard]] Matrix GainPlayed() const {
    if (!safeguarded_) return action_.K;
    const int n = from_.rows;
    const Matrix xv = from_ * sums_.gram.Block(0, n, n, action_.K.rows);
    return action_.K - SolveSemidefinite(OfStates().zz, xv).T();
  }

 private:
  const Model& model_;
  const Action& action_;
  Timing timing_;
  Constant from_;
  EpochSums sums_;
  bool safeguarded_;
  mutable std::optional<Transitions> about_nominal_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
