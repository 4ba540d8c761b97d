// What `analyze` finds, and the two ways in which it is written.
#pragma once

#include <optional>
#include <ostream>

#include "engine/model/lqr.h"
#include "engine/model/regime.h"
#include "engine/model/slopes.h"
#include "engine/study/study.h"

namespace regretta::cli {

// The epoch ratios at which slopes are quoted: the defaults of the two policies.
inline constexpr double kQuotedFceGrowth = 2;
inline constexpr double kQuotedPooledGrowth = 1.25;

// Beyond this the search for a stable radius takes seconds.
inline constexpr int kMaxStatesForStableRadii = 12;

// As in stable_radius.h. Either may be infinite.
struct StableRadii {
  double visible = 0;       // with the estimates in M
  double unrestricted = 0;  // with the estimates anywhere
};

struct AnalysisReport {
  Vector theta;   // where the family was analysed
  Family family;  // with that plant as its nominal one
  Matrix W;
  Lqr lqr;
  double J = 0;
  double spectral_radius = 0;  // of F
  Structure structure;
  int dimension_bound = 0;
  std::optional<double> noise_information;  // the j in J_w = j·W⁻¹
  std::optional<Slopes> slopes;             // in the logarithmic regime only
  std::optional<StableRadii> stable_radii;  // of a small family that has parameters
};

void WriteAnalysisJson(const Study& study, const AnalysisReport& report, std::ostream& out);
void WriteAnalysisText(const Study& study, const AnalysisReport& report, std::ostream& out);

}  // namespace regretta::cli
