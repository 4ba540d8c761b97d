// The values of a learner's own keys: those that the study states, and defaults for the rest. A
// true plant that is given as matrices shows in no default.
#include <cmath>
#include <locale>
#include <sstream>

#include "engine/model/stable_radius.h"
#include "engine/plan/resolved_policy.h"
#include "kernels/policies/shared_keys.h"

namespace regretta {

// The precision of a prior that spreads the estimated parameters over their ball. That ball is
// rho_max if it is finite, or else has the family's scale.
OptionValue PolicyResolver::DefaultRidge(const ResolvedPolicy& resolved, double radius) const {
  if (!PriorIsABall(resolved)) return "by the prior";
  if (std::isfinite(resolved.Option(kernels::kCRho))) return "by the radius";
  const kernels::LearnerKind& kind = *resolved.kind;
  double ball = resolved.rho_max;
  if (std::isinf(ball)) ball = kStableRadiusShare * sampled_.Stable(kind.estimates);
  if (std::isinf(ball)) ball = KnowsRadius(radius) ? radius : 1;
  const double variance = kind.weighs_by_noise ? 1 : noise_variance_;
  return variance * kind.EstimatedCount(nominal_.basis) / (ball * ball);
}

OptionValue PolicyResolver::DefaultOf(const kernels::Key& key, const ResolvedPolicy& resolved,
                                      double radius) const {
  if (key.name == kernels::kRidge.name) return DefaultRidge(resolved, radius);
  if (key.name == kernels::kCRho.name) {
    // A radius (14) that shrank faster than the truth would pass it, and the loss would turn
    // linear.
    const bool shrinks = KnowsRadius(radius) && grid_.ShrinksFast() && !resolved.fixed_radius;
    return shrinks ? 1.2 * radius : kernels::kUnlimited;
  }
  if (key.name == kernels::kMatrixRadius.name) return sampled_.MatrixBall(resolved.rho_max);
  if (key.name == kernels::kEllipsoid.name) {
    return noise_variance_ * resolved.kind->EstimatedCount(nominal_.basis);
  }
  if (key.type == kernels::Key::Type::kFlag) return key.default_text == "true";
  std::istringstream text{std::string(key.default_text)};
  text.imbue(std::locale::classic());
  if (double number = 0; text >> number) return number;
  return std::string(key.default_text);
}

void PolicyResolver::ResolveOptions(const Policy& policy, double radius,
                                    ResolvedPolicy& resolved) const {
  for (const kernels::Key& key : resolved.kind->options) {
    const std::optional<OptionValue> stated = StatedOption(policy, key.name);
    resolved.options.values.emplace(key.name, stated ? *stated : DefaultOf(key, resolved, radius));
  }
}

}  // namespace regretta
