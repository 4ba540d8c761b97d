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
};

void WriteAnalysisJson(const Study& study, const AnalysisReport& report, std::ostream& out);
void WriteAnalysisText(const Study& study, const AnalysisReport& report, std::ostream& out);

}  // namespace regretta::cli
