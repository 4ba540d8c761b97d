// What the built-in learners share, such as the step from an estimate to a gain.
//
// A learner is one file. Its class has a LearnerKind `kKind` and `Update`, and learners.cc lists
// it.
#pragma once

#include <array>
#include <memory>

#include "kernels/policies/policy-inl.h"
#include "kernels/policies/regulator-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

struct Projection {
  Matrix point;
  Mask projected;
};

// The nearest point of the Frobenius ball about zero.
inline Projection ProjectToBall(const Matrix& x, const Lanes& radius) {
  const Lanes norm = Sqrt(SquaredNorm(x));
  const Mask outside = radius < norm;
  return {Select(outside, radius / norm, 1) * x, outside};
}

// One object follows the trajectories of one Lanes. The schedule adds to each action its end, and
// the exploration that the study asks for.
class Learner : public Policy {
 public:
  explicit Learner(const PolicyContext& context)
      : model_(context.model), settings_(context.settings), options_(*settings_.options) {}

  void Start(std::span<Turn> turns) final {
    Action& action = turns.front().action;
    action.estimate = Matrix::Zero(settings_.kind->EstimatedCount(model_.basis), 1);
    action = Start(std::move(action));
  }
  void Update(std::span<Turn> turns) final { turns.front().action = Update(*turns.front().data); }

 protected:
  // The first action, given the usual one: the first gain, with the estimate θ = 0.
  virtual Action Start(Action usual) { return usual; }
  virtual Action Update(const EpochData& data) = 0;

  // min(ρ̄, c_ρ N^(−1/4)): equation (14).
  [[nodiscard]] Lanes Radius(double c_rho, const Lanes& N) const {
    return Min(settings_.rho_max, c_rho / Sqrt(Sqrt(N)));
  }

  // The plant of a θ that is given by its leading coordinates in the basis.
  [[nodiscard]] LinearPlant PlantAt(const Matrix& theta) const {
    const int n = model_.states();
    const Basis& basis = model_.basis;
    const Matrix E =
        basis.row_space.rows > 0
            ? theta.Reshaped(theta.rows / n, n).T() * basis.row_space.Rows(0, theta.rows / n)
            : Matrix((theta.T() * basis.directions.Rows(0, theta.rows))
                         .Reshaped(n, n + model_.inputs()));
    Matrix B = model_.B0 + E.Cols(n, model_.inputs());
    return {model_.F0 + E.Cols(0, n) + B * model_.K0, std::move(B)};
  }

  // Plays the gain where it exists. Elsewhere a trajectory keeps its last estimate and gain.
  [[nodiscard]] static Action PlayOrKeepLast(Gain gain, Projection theta, const Action& last) {
    const Mask& exists = gain.exists;
    if (All(exists)) return {std::move(gain.K), std::move(theta.point), theta.projected};
    return {Select(exists, gain.K, last.K), Select(exists, theta.point, last.estimate),
            theta.projected & exists, !exists};
  }

  // The optimal gain of the plant at θ.
  [[nodiscard]] Action CertaintyEquivalent(Projection theta, const Action& last) const {
    Gain gain = OptimalGain(model_, PlantAt(theta.point));
    return PlayOrKeepLast(std::move(gain), std::move(theta), last);
  }

  const Model& model_;
  const PolicySettings& settings_;
  const Options& options_;
};

// A kind of learner, as compiled for this instruction set and layout.
struct LearnerType {
  LearnerKind kind;
  std::unique_ptr<Policy> (*make)(const PolicyContext& context);
};

template <class Class>
LearnerType TypeOf() {
  return {Class::kKind, [](const PolicyContext& context) HWY_ATTR -> std::unique_ptr<Policy> {
            return std::make_unique<Class>(context);
          }};
}

// The built-in learners, which learners.cc lists.
std::span<const LearnerType> LearnerTypes();

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
