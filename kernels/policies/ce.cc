// Certainty equivalence on all parameters. The exploration that it needs comes from the schedule.
#include "kernels/policies/shared_keys.h"

#include "kernels/policies/posterior-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

constexpr Key kPool{.name = "pool",
                    .meaning = "false estimates from the last epoch alone",
                    .default_text = "true",
                    .type = Key::Type::kFlag};
constexpr std::array kCeKeys{kRidge, kPool};

class Ce final : public Learner {
 public:
  static constexpr LearnerKind kKind{
      .name = "ce",
      .summary = "Certainty equivalence on all of θ, with exploration that decays.",
      .options = kCeKeys,
      .explores = true,
  };

  explicit Ce(const PolicyContext& context) : Learner(context) {}

  Action Update(const EpochData& data) override {
    if (!pool_) sums_ = Regression(model_);
    sums_.Add(data);
    const Matrix theta = estimator_.Theta(sums_);
    return CertaintyEquivalent(ProjectToBall(theta, settings_.rho_max), data.action());
  }

 private:
  Estimator estimator_{model_, settings_};
  bool pool_ = options_.Flag(kPool);
  Regression sums_{model_};
};

}  // namespace

LearnerType CeType() { return TypeOf<Ce>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
