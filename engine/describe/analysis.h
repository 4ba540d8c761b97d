// What the theory says of a study's family, without any simulation. docs/analysis.md is its manual.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/fit.h"
#include "engine/model/information.h"
#include "engine/model/lqr.h"
#include "engine/model/regime.h"
#include "engine/study/read.h"
#include "engine/study/study.h"

namespace regretta {

// As in stable_radius.h. Either may be infinite.
struct StableRadii {
  double visible = 0;       // with the estimates in M
  double unrestricted = 0;  // with the estimates anywhere
};

// A learner's Bellman loss, at its default settings. A number that is not defined is NaN.
struct PredictedLoss {
  double growth = 0;  // the ratio of its epochs
  double slope = 0;   // per unit of ln T
  double onset = 0;   // about the horizon from which the slope applies
};

struct LossPredictions {
  PredictedLoss fce;
  PredictedLoss pooled_fce;
  std::optional<double> efficient_slope;  // empty if the noise has no Fisher information
  double exploration_horizon = 0;         // up to about which exploring pays
};

struct TruthAnalysis {
  PlantFit fit;
  std::optional<Structure> structure;          // empty if the plant has no optimal gain
  std::string failure;                         // and then the reason
  std::optional<LossPredictions> predictions;  // in the logarithmic regime
};

struct Analysis {
  enum class Point : std::uint8_t { kNominal, kGiven, kTrue };

  std::string title;
  std::vector<std::string> parameter_names;
  Point point = Point::kNominal;  // which plant was analyzed
  Vector theta;                   // of that plant
  Family family;                  // with that plant as its nominal one
  Law law = Law::kGaussian;
  Matrix W;
  bool singular_noise = false;
  std::optional<double> noise_information;  // the j in J_w = j·W⁻¹

  Lqr lqr;
  double J = 0;
  double spectral_radius = 0;  // of F
  Structure structure;
  int dimension_bound = 0;
  std::optional<StableRadii> stable_radii;     // of a model that has parameters
  std::optional<LossPredictions> predictions;  // in the logarithmic regime
  std::optional<TruthAnalysis> truth;          // if the study has a single true plant

  // Whether the plant and the noise meet the assumptions of Theorem 1 on Q and W.
  [[nodiscard]] bool TheoremApplies() const { return structure.observable && !singular_noise; }
};

// Analyzes the plant at θ = `at`. The default is the nominal plant, or the true one if the study
// has no model. Only the study's system is needed. Throws InputError if the study is wrong, if `at`
// is not one finite number for each parameter, or if the plant has no optimal gain.
[[nodiscard]] Analysis Analyze(Study study, const std::optional<Vector>& at = std::nullopt);
[[nodiscard]] Analysis Analyze(const CheckedStudy& checked,
                               const std::optional<Vector>& at = std::nullopt);

// What `regretta analyze` prints, with and without --json.
[[nodiscard]] std::string AnalysisJson(const Analysis& analysis);
[[nodiscard]] std::string AnalysisText(const Analysis& analysis);

}  // namespace regretta
