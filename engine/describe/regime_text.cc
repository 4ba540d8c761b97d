#include "engine/describe/regime_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "engine/describe/direction_text.h"
#include "engine/study/wording.h"

namespace regretta {
namespace {

// A later onset than this changes which policy to choose in a study of usual length.
constexpr double kLateOnset = 1e4;

std::string_view PlantName(Analysis::Point point) {
  if (point == Analysis::Point::kNominal) return "the nominal plant";
  return point == Analysis::Point::kGiven ? "the given θ" : "the true plant";
}

bool StartsLate(const std::optional<LossPredictions>& predictions) {
  return predictions &&
         std::fmax(predictions->fce.onset, predictions->exploration_horizon) >= kLateOnset;
}

std::string Heading(const Structure& structure, std::string_view plant,
                    const std::optional<LossPredictions>& predictions) {
  return fmt::format("\nRegime: {}{} at {}{}\n", NameOf(structure.regime),
                     structure.borderline ? " (borderline)" : "", plant,
                     StartsLate(predictions) ? ", but only at long horizons" : "");
}

std::string WhyBounded(const Analysis& analysis) {
  if (analysis.structure.redundant_space.dimension() == analysis.family.dimension()) {
    return "No parameter changes the plant, so there is nothing to learn.";
  }
  return "No parameter moves the optimal gain to first order, so there is nothing worth learning: "
         "this plant's gain already keeps the regret bounded.";
}

std::string WhyLogarithmic(const Structure& structure) {
  const int hidden = structure.hidden_space.dimension();
  return (hidden == 0
              ? "Every change of the plant shows in the optimal closed loop."
              : fmt::format(
                    "Optimal feedback hides {}, along which the optimal gain does not move.",
                    study::Counted(hidden, "direction"))) +
         " In the long run the controller is therefore identifiable without exploration. The gain "
         "does depend on what is visible, and learning that costs regret of order log T, which FCE "
         "attains.";
}

std::string WhySqrt(const Vector& harmful, const std::vector<std::string>& names) {
  constexpr std::size_t kLongestName = 40;
  const std::string direction = DescribeDirection(harmful, names);
  return fmt::format(
      "Moving along {} changes the optimal gain but not the closed loop under the present one, so "
      "data from optimal feedback cannot reveal it. The controller is not identifiable: every "
      "policy must explore or stay wrong, at a regret of order √T.",
      direction.size() <= kLongestName ? direction : "the harmful direction below");
}

std::string WhyThisRegime(const Analysis& analysis) {
  const Structure& structure = analysis.structure;
  if (!structure.regime) {
    return fmt::format(
        "The cost does not see every mode: (Q, A) is detectable but not observable. The plant can "
        "be simulated, but Theorem 1 does not cover it, as it would with a definite Q. The "
        "controller is {}identifiable.",
        structure.controller_identifiable ? "" : "not ");
  }
  if (structure.harmful_direction)
    return WhySqrt(*structure.harmful_direction, analysis.parameter_names);
  return structure.regime == Regime::kBounded ? WhyBounded(analysis) : WhyLogarithmic(structure);
}

std::string WhenItStarts(const LossPredictions& predictions) {
  std::string text = fmt::format("FCE's loss grows faster than log T until about T = {}.",
                                 RoughHorizon(predictions.fce.onset));
  if (predictions.exploration_horizon >= kLateOnset) {
    text += fmt::format(
        " Exploring pays up to about T = {}, so below that prefer a policy that explores, such as "
        "dual.",
        RoughHorizon(predictions.exploration_horizon));
  }
  return text;
}

std::string TextAtPoint(const Analysis& analysis) {
  std::string text = Heading(analysis.structure, PlantName(analysis.point), analysis.predictions) +
                     Paragraph(WhyThisRegime(analysis));
  if (analysis.TheoremApplies()) {
    text += Paragraph("That is the minimax rate within O(T^(-1/4)) of this plant, by Theorem 1.");
  } else if (analysis.singular_noise) {
    text += Paragraph(
        "That is the answer of the rank test alone. W is singular, so Theorem 1 does not apply: "
        "what the noise does not disturb may be learned faster, and what it does not excite may "
        "not be learned at all.");
  }
  if (StartsLate(analysis.predictions)) {
    text += Paragraph(
        "The data reveal some direction so slowly, however, that a learner may long lose more than "
        "a fixed gain does. " +
        WhenItStarts(*analysis.predictions));
  }
  return text;
}

std::string TextAtTruth(const Analysis& analysis, const TruthAnalysis& truth) {
  if (!truth.structure) {
    return "\nThe true plant has no regime\n" +
           Paragraph(fmt::format("It has no optimal gain: {}.", truth.failure));
  }
  std::string text = Heading(*truth.structure, "the true plant", truth.predictions);
  if (truth.structure->regime != analysis.structure.regime) {
    text += Paragraph(
        fmt::format("A regime holds only near its own plant, so the two can differ. The rest of "
                    "this report describes {}.",
                    PlantName(analysis.point)));
  }
  if (StartsLate(truth.predictions)) text += Paragraph(WhenItStarts(*truth.predictions));
  return text;
}

}  // namespace

std::string Paragraph(std::string_view text) {
  return study::Wrapped("", /*margin=*/1, text, /*width=*/80);
}

std::string DescribeRegimes(const Analysis& analysis) {
  std::string text = TextAtPoint(analysis);
  const std::optional<TruthAnalysis>& truth = analysis.truth;
  if (!truth) return text;
  if (analysis.point != Analysis::Point::kTrue) text += TextAtTruth(analysis, *truth);
  if (truth->fit.distance > 0) {
    text += Paragraph(fmt::format(
        "The true plant lies outside the family, at a distance of {:.3g} in the entries of A and "
        "B. No θ describes it exactly, so a learner's loss may grow linearly in any regime.",
        truth->fit.distance));
  }
  return text;
}

std::string RoughHorizon(double horizon) {
  const double at_least_one = std::max(horizon, 1.0);
  const double unit = std::pow(10, std::floor(std::log10(at_least_one)));
  const double rounded = std::round(at_least_one / unit) * unit;
  return rounded < 1e5 ? fmt::format("{:.0f}", rounded) : fmt::format("{:.0e}", rounded);
}

}  // namespace regretta
