#include "engine/plan/defaults.h"

#include <cmath>
#include <locale>
#include <sstream>

#include "kernels/policies/shared_keys.h"

namespace regretta {
namespace {

// The precision of a prior that spreads the estimated parameters over their ball.
OptionValue DefaultRidge(const kernels::LearnerKind& kind, const DefaultFacts& facts,
                         const kernels::Options& chosen) {
  if (!facts.has_ball) return "by the prior";
  const bool ball_shrinks =
      std::isfinite(chosen.Find(kernels::kCRho).value_or(kernels::kUnlimited));
  if (ball_shrinks) return "by the radius";
  const double radius = facts.prior_radius();
  return (kind.weighs_by_noise ? 1 : facts.noise_variance) * facts.estimated / (radius * radius);
}

OptionValue DefaultOf(const kernels::Key& key, const kernels::LearnerKind& kind,
                      const DefaultFacts& facts, const kernels::Options& chosen) {
  if (key.name == kernels::kRidge.name) return DefaultRidge(kind, facts, chosen);
  // A radius (14) that shrank faster than the truth would pass it, and the loss would turn linear.
  if (key.name == kernels::kCRho.name) return 1.2 * facts.shrinking_radius;
  if (key.name == kernels::kMatrixRadius.name) return facts.matrix_ball();
  if (key.name == kernels::kEllipsoid.name) return facts.noise_variance * facts.estimated;
  if (key.type == kernels::Key::Type::kFlag) return key.default_text == "true";
  std::istringstream text{std::string(key.default_text)};
  text.imbue(std::locale::classic());
  if (double number = 0; text >> number) return number;
  return std::string(key.default_text);
}

}  // namespace

kernels::Options ChooseOptions(const Policy& policy, const kernels::LearnerKind& kind,
                               const DefaultFacts& facts) {
  kernels::Options chosen;
  for (const kernels::Key& key : kind.options) {
    const std::optional<OptionValue> stated = StatedOption(policy, key.name);
    chosen.values.emplace(key.name, stated ? *stated : DefaultOf(key, kind, facts, chosen));
  }
  return chosen;
}

}  // namespace regretta
