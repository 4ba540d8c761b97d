// The interface of a built-in policy, and the step from an estimate to a gain that most share.
//
// A learner is one file. Its class has a LearnerKind `kKind`, a struct `Options` with a function
// `Choose` (keys.h), and `Update`. learners.cc lists it.
#pragma once

#include <memory>

#include "kernels/noise/seed.h"
#include "kernels/pass.h"

#include "kernels/policies/epoch_data-inl.h"
#include "kernels/policies/regulator-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// All that a policy may use besides its data.
struct PolicyContext {
  const Model& model;
  const PolicySettings& settings;
  StreamName stream;  // of the pack's first trajectory
  Constant oracle;    // the true θ in the model's basis, for a baseline whose authors read it
};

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

// One object follows one pack of trajectories. The schedule adds to each action its end, and its
// exploration if the learner has asked for none.
class Learner {
 public:
  explicit Learner(const PolicyContext& context)
      : model_(context.model), settings_(context.settings) {}
  virtual ~Learner() = default;

  // The first action, given the usual one: the first gain, with the estimate θ = 0.
  virtual Action Start(Action usual) { return usual; }
  virtual Action Update(const EpochData& data) = 0;

 protected:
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
};

// A kind of learner, as compiled for this instruction set and layout.
struct LearnerType {
  LearnerKind kind;
  std::unique_ptr<Learner> (*make)(const PolicyContext& context);
};

template <class Class>
LearnerType TypeOf() {
  LearnerKind kind = Class::kKind;
  kind.choose = [](Keys& keys) HWY_ATTR { Class::Choose(keys); };
  static const std::vector<Key> kKeys = KeysAskedBy(kind.choose);
  kind.options = kKeys;
  return {kind, [](const PolicyContext& context) HWY_ATTR -> std::unique_ptr<Learner> {
            Keys keys(context.settings.options);
            return std::make_unique<Class>(context, Class::Choose(keys));
          }};
}

// The built-in learners, which learners.cc lists.
std::span<const LearnerType> LearnerTypes();

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
