#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cli/analysis_directions.h"
#include "engine/cli/analysis_report.h"
#include "engine/study/wording.h"

namespace regretta::cli {
namespace {

using study::Counted;
using ParameterNames = std::vector<std::string>;

// Indented, and broken at spaces to fit a terminal.
void WriteParagraph(const std::string& text, std::ostream& out) {
  constexpr std::size_t kWidth = 80;
  std::istringstream words(text);
  std::string line;
  for (std::string word; words >> word;) {
    if (!line.empty() && line.size() + word.size() + 2 > kWidth) {
      out << ' ' << line << '\n';
      line.clear();
    }
    line += ' ';
    line += word;
  }
  out << ' ' << line << '\n';
}

void WriteLabelled(std::string_view label, const std::vector<std::string>& lines,
                   std::ostream& out) {
  for (const std::string& line : lines) {
    out << fmt::format("  {:<19} {}\n", label, line);
    label = "";
  }
}

// The invisible directions that do change the plant.
Eigen::Index HiddenCount(const Structure& structure) {
  return structure.invisible.cols() - structure.redundant.cols();
}

std::string WhyBounded(const Structure& structure) {
  if (structure.redundant.cols() == structure.redundant.rows()) {
    return "No parameter changes the plant, so there is nothing to learn.";
  }
  return "No parameter moves the optimal gain to first order, so there is nothing worth learning: "
         "the nominal gain already keeps the regret bounded.";
}

std::string WhyLogarithmic(const Structure& structure) {
  const std::string hidden =
      HiddenCount(structure) == 0
          ? "Every change of the plant shows in the optimal closed loop."
          : fmt::format("Optimal feedback hides {}, along which the optimal gain does not move.",
                        Counted(HiddenCount(structure), "direction"));
  return hidden +
         " The controller is therefore identifiable without exploration. The gain does depend on "
         "what is visible, and learning that costs regret of order log T, which FCE attains.";
}

std::string WhySqrt(const Vector& harmful, const ParameterNames& names) {
  constexpr std::size_t kLongestName = 40;
  const std::string direction = DescribeDirection(harmful, names);
  return fmt::format(
      "Moving along {} changes the optimal gain but not the closed loop under the present one, so "
      "data from optimal feedback cannot reveal it. The controller is not identifiable: every "
      "policy must explore or stay wrong, at a regret of order √T.",
      direction.size() <= kLongestName ? direction : "the harmful direction below");
}

void WriteVerdict(const Structure& structure, const ParameterNames& names, std::ostream& out) {
  out << fmt::format("\nRegime: {}{}\n", structure.regime ? NameOf(*structure.regime) : "none",
                     structure.borderline ? " (borderline)" : "");
  if (!structure.regime) {
    WriteParagraph(
        fmt::format(
            "The cost does not see every mode: (Q, A) is detectable but not observable. The "
            "plant can be simulated, but Theorem 1 does not cover it; a definite Q would "
            "bring it in. The controller is {}identifiable.",
            structure.controller_identifiable ? "" : "not "),
        out);
    return;
  }
  if (structure.harmful_direction) {
    WriteParagraph(WhySqrt(*structure.harmful_direction, names), out);
  } else {
    WriteParagraph(
        structure.regime == Regime::kBounded ? WhyBounded(structure) : WhyLogarithmic(structure),
        out);
  }
  WriteParagraph("That is the minimax rate within O(T^(-1/4)) of this plant, by Theorem 1.", out);
}

void WriteBorderline(const Structure& structure, const Borderline& other, std::ostream& out) {
  constexpr std::size_t kShownValues = 6;
  const auto write_answer = [&](double tolerance, std::optional<Regime> regime,
                                Eigen::Index invisible, Eigen::Index redundant) {
    WriteLabelled(fmt::format("at {:.0e}", tolerance),
                  {fmt::format("{}, with {} invisible and {} redundant",
                               regime ? NameOf(*regime) : "no regime", invisible, redundant)},
                  out);
  };
  out << "\nThe answer depends on the rank tolerance\n";
  write_answer(structure.tolerance, structure.regime, structure.invisible.cols(),
               structure.redundant.cols());
  write_answer(kLooseRankTolerance, other.regime, other.invisible_dimension,
               other.redundant_dimension);
  const std::vector<double>& values = other.singular_values;
  const auto shown = static_cast<std::ptrdiff_t>(std::min(values.size(), kShownValues));
  WriteLabelled("values between",
                {fmt::format("{:.2e}{}", fmt::join(values.begin(), values.begin() + shown, ", "),
                             shown < std::ssize(values) ? ", ..." : "")},
                out);
  WriteParagraph(
      "If these are rounding in the model, give more digits, mark the parameter with `invisible = "
      "true`, or set system.rank_tolerance above them. If they are real, set it below them, and "
      "expect the first answer to show only at long horizons.",
      out);
}

void WriteDirections(const AnalysisReport& report, const ParameterNames& names, std::ostream& out) {
  const Structure& structure = report.structure;
  const auto write = [&](std::string_view kind, const Matrix& basis) {
    WriteLabelled(fmt::format("{} ({})", kind, basis.cols()), DescribeSubspace(basis, names), out);
  };
  out << "\nParameter directions under optimal feedback\n";
  write("visible", structure.visible);
  write("invisible", structure.invisible);
  if (structure.redundant.cols() > 0) write("redundant", structure.redundant);
  if (structure.harmful_direction) {
    WriteLabelled("most harmful", {DescribeDirection(*structure.harmful_direction, names)}, out);
  }
  if (HiddenCount(structure) > 0) {
    WriteLabelled("Corollary 2",
                  {fmt::format("room for {}",
                               Counted(report.dimension_bound, "harmless invisible direction"))},
                  out);
  }
  if (structure.redundant.cols() > 0) {
    WriteParagraph("A redundant direction changes neither A nor B, and counts as invisible.", out);
  }
}

void WriteMargins(const Structure& structure, std::ostream& out) {
  const auto write = [&](std::string_view label, const std::optional<double>& value,
                         std::string_view meaning) {
    if (value) WriteLabelled(label, {fmt::format("{:<9.3g} {}", *value, meaning)}, out);
  };
  const auto& [redundancy, visibility, harm, gain_sensitivity] = structure.margins;
  out << fmt::format("\nMargins (free of units; up to {:g} counts as zero)\n", structure.tolerance);
  write("independent", redundancy.smallest_kept, "least change of [A B]");
  write("redundant", redundancy.largest_dropped, "greatest change of [A B]");
  write("visible", visibility.smallest_kept, "least change of the closed loop");
  write("invisible", visibility.largest_dropped, "greatest change of the closed loop");
  write("harm", harm, "greatest invisible change of the gain");
  write("gain sensitivity", gain_sensitivity, "greatest change of the gain found");
}

void WriteSlopes(const Slopes& slopes, std::optional<double> information, Law law,
                 std::ostream& out) {
  const auto write = [&](std::string_view label, double slope, const std::string& note) {
    WriteLabelled(label, {fmt::format("{:<11.6g} {}", slope, note)}, out);
  };
  out << "\nPredicted Bellman loss per unit of ln T (a limit, approached slowly)\n";
  write("fce", slopes.Fce(kQuotedFceGrowth), fmt::format("with growth = {}", kQuotedFceGrowth));
  write("pooled_fce", slopes.PooledFce(kQuotedPooledGrowth),
        fmt::format("with growth = {}", kQuotedPooledGrowth));
  if (information) {
    write("efficient", slopes.Efficient(*information), "the best estimator, updated every step");
  } else {
    WriteLabelled("efficient",
                  {fmt::format("none: {} noise has no Fisher information", kernels::NameOf(law))},
                  out);
  }
}

void WriteStableRadii(const std::optional<StableRadii>& radii, std::ostream& out) {
  if (!radii) {
    out << fmt::format("\nStable radius: not computed above {} states\n", kMaxStatesForStableRadii);
    return;
  }
  const auto write = [&](std::string_view label, double radius, std::string_view kinds) {
    const std::string value = std::isinf(radius) ? "unlimited" : fmt::format("{:.3g}", radius);
    WriteLabelled(label, {fmt::format("{:<11} for {}", value, kinds)}, out);
  };
  out << "\nStable radius (sampled; keep the true ‖θ‖ below it)\n";
  write("visible estimates", radii->visible, "fce and pooled_fce");
  write("all estimates", radii->unrestricted, "ce and thompson");
}

std::vector<std::string> MatrixLines(const Matrix& X) {
  constexpr Eigen::Index kWidest = 6;
  if (std::max(X.rows(), X.cols()) > kWidest) {
    return {fmt::format("{} × {} (see --json)", X.rows(), X.cols())};
  }
  std::vector<std::string> lines(X.rows());
  for (Eigen::Index k = 0; k < X.cols(); ++k) {
    std::size_t width = 0;
    for (const double entry : X.col(k)) {
      width = std::max(width, fmt::formatted_size("{:.6g}", entry + 0.0));
    }
    for (Eigen::Index i = 0; i < X.rows(); ++i) {
      lines[i] += fmt::format("{}{:>{}.6g}", k == 0 ? "" : "  ", X(i, k) + 0.0, width);
    }
  }
  return lines;
}

void WriteRegulator(const AnalysisReport& report, std::ostream& out) {
  out << "\nOptimal feedback, u = -Kx\n";
  WriteLabelled("K", MatrixLines(report.lqr.K), out);
  WriteLabelled("P", MatrixLines(report.lqr.P), out);
  WriteLabelled("average cost J", {fmt::format("{:.6g}", report.J)}, out);
  const double gap = 1 - report.spectral_radius;
  WriteLabelled(
      "spectral radius",
      {gap < 1e-4 ? fmt::format("1 - {:.3g}", gap) : fmt::format("{:.6g}", report.spectral_radius)},
      out);
}

}  // namespace

void WriteAnalysisText(const Study& study, const AnalysisReport& report, std::ostream& out) {
  const ParameterNames& names = study.system.parameter_names;
  const Family& family = report.family;
  const Structure& structure = report.structure;
  if (!study.title.empty()) out << study.title << '\n';
  out << fmt::format("{}, {} and {}, at the nominal plant", Counted(family.states(), "state"),
                     Counted(family.inputs(), "input"), Counted(family.dimension(), "parameter"));
  if (!report.theta.isZero(0)) out << " moved by " << DescribeDirection(report.theta, names);
  out << '\n';

  WriteVerdict(structure, names, out);
  if (structure.borderline) WriteBorderline(structure, *structure.borderline, out);
  if (family.dimension() > 0) {
    WriteDirections(report, names, out);
    WriteMargins(structure, out);
    WriteStableRadii(report.stable_radii, out);
  }
  if (report.slopes) WriteSlopes(*report.slopes, report.noise_information, study.noise.law, out);
  WriteRegulator(report, out);
}

}  // namespace regretta::cli
