// Thompson sampling: each epoch acts on one draw from the Gaussian posterior of θ.
#include "kernels/policies/shared_keys.h"

#include "kernels/noise/normals-inl.h"
#include "kernels/policies/posterior-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

constexpr Key kScale{"scale", "the width of a draw, in standard deviations", "1", kNonNegative};
constexpr std::array kThompsonKeys{kRidge, kScale};

class Thompson final : public Learner {
 public:
  static constexpr LearnerKind kKind{
      .name = "thompson",
      .summary = "Certainty equivalence for a draw from the posterior of θ.",
      .options = kThompsonKeys,
      .growth = 1.25,
      .weighs_by_noise = true,
  };

  explicit Thompson(const PolicyContext& context) : Learner(context), stream_(context.stream) {}

  Action Update(const EpochData& data) override {
    pooled_.Add(data);
    const Matrix xi = scale_ * StandardNormals(stream_.For(Purpose::kPolicy, data.epoch()),
                                               estimator_.coefficients(), 1);
    const Matrix theta = estimator_.Theta(pooled_, &xi);
    return CertaintyEquivalent(ProjectToBall(theta, settings_.rho_max), data.action());
  }

 private:
  double scale_ = options_.Number(kScale);
  StreamName stream_;
  Regression pooled_{model_};
  Estimator estimator_{model_, settings_};
};

}  // namespace

LearnerType ThompsonType() { return TypeOf<Thompson>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
