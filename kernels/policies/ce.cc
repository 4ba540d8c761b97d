// Certainty equivalence on all parameters. The exploration that it needs comes from the schedule.
#include "kernels/policies/shared_keys.h"

#include "kernels/policies/least_squares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

class Ce final : public Learner {
 public:
  static constexpr LearnerKind kKind{
      .name = "ce",
      .summary = "Certainty equivalence on all of θ, with exploration that decays.",
      .explores = true,
  };

  struct Options {
    double ridge;
    bool pool;
  };

  static Options Choose(Keys& keys) {
    constexpr Key kPool{.name = "pool",
                        .meaning = "false estimates from the last epoch alone",
                        .default_text = "true",
                        .type = Key::Type::kFlag};
    return {ChoosePlainRidge(keys), keys.Flag(kPool, true)};
  }

  Ce(const PolicyContext& context, const Options& options) : Learner(context), options_(options) {}

  Action Update(const EpochData& data) override {
    if (!options_.pool) sums_ = Regression(model_);
    sums_.Add(data);
    const Matrix theta = Solve(model_.basis, {.V = sums_.V(),
                                              .Y = sums_.Y(),
                                              .dimension = model_.basis.dimension,
                                              .ridge = options_.ridge});
    return CertaintyEquivalent(ProjectToBall(theta, settings_.rho_max), data.action());
  }

 private:
  Options options_;
  Regression sums_{model_};
};

}  // namespace

LearnerType CeType() { return TypeOf<Ce>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
