#include "engine/describe/prior_knowledge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/study/wording.h"

namespace regretta {
namespace {

bool ReadsTheTruth(const ResolvedPolicy& policy) {
  return policy.kind != nullptr &&
         std::ranges::any_of(policy.options->values, [](const auto& option) {
           return option.second == OptionValue(std::string(kernels::kOracle));
         });
}

std::string Model(const Plan& plan) {
  if (!plan.study.system.has_model) return "The learners had no model";
  if (!plan.study.truth.is_fixed()) return "The learners knew a model";
  const auto by_norm = [](const TruePlant& truth) { return truth.theta.norm(); };
  const double least = by_norm(*std::ranges::min_element(plan.truths, {}, by_norm));
  const double most = by_norm(*std::ranges::max_element(plan.truths, {}, by_norm));
  const double outside = plan.grid.distance_from_family;
  if (most == 0 && outside == 0) {
    return "The learners started at the true plant, so they had nothing to learn";
  }
  const std::string near = fmt::format("{:.3g}", least);
  const std::string far = fmt::format("{:.3g}", most);
  std::string text =
      "The learners knew a model at ‖θ‖ = " + (near == far ? far : near + " to " + far) +
      " from the true plant";
  if (outside > 0) return text + fmt::format("'s best fit, which misses it by {:.3g}", outside);
  return least == 0 ? text + " (at 0 they started at the truth)" : text;
}

}  // namespace

std::string TruePlantsText(const Truth& truth) {
  if (truth.drawn) return "Each trajectory meets a plant of its own, drawn from the prior.";
  if (truth.stacked() > 0) {
    return fmt::format(
        "Each trajectory meets a plant of its own, from a stack of {}. The regime is that of {}.",
        truth.stacked(), truth.plant ? "the first" : "the model");
  }
  constexpr std::size_t kMostListed = 4;
  std::vector<std::string> times;
  times.reserve(truth.changes.size());
  for (const auto& [at, ramp, plant, theta] : truth.changes) {
    times.push_back(ramp > 0 ? fmt::format("from step {} to {}", at - ramp, at)
                             : fmt::format("at step {}", at));
  }
  return fmt::format(
      "The true plant changes {}. The regime holds only for a fixed plant, such as the first.",
      times.size() <= kMostListed ? study::Listed({times.begin(), times.end()})
                                  : fmt::format("{} times", times.size()));
}

std::string PriorKnowledge(const Plan& plan) {
  if (!plan.AnyPolicy([](const ResolvedPolicy& policy) { return policy.learns(); })) return "";
  study::Words more;
  if (plan.study.system.gain) more.emplace_back("a first gain");
  if (plan.AnyPolicy(
          [](const ResolvedPolicy& policy) { return policy.stable_radius.has_value(); })) {
    more.emplace_back("a ball that holds the truth");
  }
  if (plan.AnyPolicy([](const ResolvedPolicy& policy) { return policy.warmup.steps > 0; })) {
    more.emplace_back("a free warm-up");
  }
  std::string text = Model(plan);
  if (!more.empty()) text += ", and were given " + study::Listed(more);
  if (plan.AnyPolicy(ReadsTheTruth)) text += "; a policy with an oracle reads the true plant";
  return text + ".";
}

}  // namespace regretta
