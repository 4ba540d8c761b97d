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
Projection ProjectToBall(const Matrix& x, const Lanes& radius);

// One object follows the trajectories of one Lanes. The schedule adds to each action its end, and
// the exploration that the study asks for.
class Learner : public Policy {
 public:
  explicit Learner(const PolicyContext& context)
      : model_(context.model), settings_(context.settings), options_(*settings_.options) {}

  void Start(std::span<Turn> turns) final;
  void Update(std::span<Turn> turns) final;

 protected:
  // The first action, given the usual one: the first gain, with the estimate θ = 0.
  virtual Action Start(Action usual) { return usual; }
  virtual Action Update(const EpochData& data) = 0;

  // min(ρ̄, c_ρ N^(−1/4)): equation (14).
  [[nodiscard]] Lanes Radius(double c_rho, const Lanes& N) const {
    return Min(settings_.rho_max, c_rho / Sqrt(Sqrt(N)));
  }

  // The plant of a θ that is given by its leading coordinates in the basis.
  [[nodiscard]] LinearPlant PlantAt(const Matrix& theta) const;

  // Plays the gain where it exists. Elsewhere a trajectory keeps its last estimate and gain.
  [[nodiscard]] static Action PlayOrKeepLast(Gain gain, Projection theta, const Action& last);

  // The optimal gain of the plant at θ.
  [[nodiscard]] Action CertaintyEquivalent(Projection theta, const Action& last) const;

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
