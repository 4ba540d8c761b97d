#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "engine/describe/analysis.h"
#include "engine/describe/direction_text.h"
#include "engine/describe/regime_text.h"
#include "engine/joined.h"
#include "engine/model/decompositions.h"
#include "engine/study/wording.h"

namespace regretta {
namespace {

using study::Counted;

void WriteLabelled(std::string_view label, const std::vector<std::string>& lines,
                   std::ostream& out) {
  for (const std::string& line : lines) {
    out << fmt::format("  {:<19} {}\n", label, line);
    label = "";
  }
}

void WriteBorderline(const Structure& structure, const Borderline& other, std::ostream& out) {
  constexpr std::size_t kShownValues = 6;
  const auto write_answer = [&](double tolerance, std::optional<Regime> regime,
                                Eigen::Index invisible, Eigen::Index redundant) {
    WriteLabelled(fmt::format("at {:.0e}", tolerance),
                  {fmt::format("{}, with {} invisible and {} redundant",
                               regime ? NameOf(regime) : "no regime", invisible, redundant)},
                  out);
  };
  out << "\nThe answer depends on the rank tolerance\n";
  write_answer(structure.tolerance, structure.regime, structure.invisible_dimension(),
               structure.redundant_space.dimension());
  write_answer(kLooseRankTolerance, other.regime, other.invisible_dimension,
               other.redundant_dimension);
  const std::vector<double>& values = other.singular_values;
  std::vector<std::string> shown(std::min(values.size(), kShownValues));
  for (std::size_t i = 0; i < shown.size(); ++i) shown[i] = fmt::format("{:.2e}", values[i]);
  if (values.size() > kShownValues) shown.emplace_back("...");
  WriteLabelled("values between", {Joined(shown, ", ")}, out);
  out << Paragraph(
      "If these are rounding in the model, give more digits, mark the parameter with `invisible = "
      "true`, or set system.rank_tolerance above them. If they are real, set it below them, and "
      "expect the first answer to show only at long horizons.");
}

// The entries of row i of the unknown matrices, such as "A[i,2]".
std::vector<std::string> RowEntryNames(const KroneckerForm& form) {
  const Eigen::Index states = form.parameters.rows();
  std::vector<std::string> names;
  for (Eigen::Index j = 0; j < form.selection.rows(); ++j) {
    Eigen::Index column = 0;
    form.selection.row(j).maxCoeff(&column);
    names.push_back(column < states ? fmt::format("A[i,{}]", column + 1)
                                    : fmt::format("B[i,{}]", column - states + 1));
  }
  return names;
}

void WriteDirections(const Analysis& analysis, std::ostream& out) {
  const Structure& structure = analysis.structure;
  const auto& form = structure.visible_space.form();
  const bool by_row = form && analysis.family.unknown != Unknown::kListed;
  const std::vector<std::string> names = by_row ? RowEntryNames(*form) : analysis.parameter_names;
  const auto basis_of = [&](const Subspace& space) {
    return by_row ? space.factor() : space.Basis();
  };
  const auto write = [&](std::string_view kind, int dimension, const Matrix& basis) {
    WriteLabelled(fmt::format("{} ({})", kind, dimension), DescribeSubspace(basis, names), out);
  };
  const int redundant = structure.redundant_space.dimension();
  out << "\nParameter directions under optimal feedback" << (by_row ? ", in each row i\n" : "\n");
  write("visible", structure.visible_space.dimension(), basis_of(structure.visible_space));
  write("invisible", structure.invisible_dimension(),
        SideBySide(basis_of(structure.redundant_space), basis_of(structure.hidden_space)));
  if (redundant > 0) write("redundant", redundant, basis_of(structure.redundant_space));
  if (structure.harmful_direction) {
    WriteLabelled("most harmful",
                  {DescribeDirection(*structure.harmful_direction, analysis.parameter_names)}, out);
  }
  if (structure.hidden_space.dimension() > 0) {
    const int bound = analysis.dimension_bound;
    WriteLabelled("Corollary 2",
                  {bound == 0 ? "no invisible change of this plant can be harmless"
                              : fmt::format("at most {} can be harmless",
                                            Counted(bound, "invisible direction"))},
                  out);
  }
  if (redundant > 0) {
    out << Paragraph("A redundant direction changes neither A nor B, and counts as invisible.");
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

void WritePredictions(const Analysis& analysis, const LossPredictions& losses, std::ostream& out) {
  const auto write = [&](std::string_view label, double slope, const std::string& note) {
    WriteLabelled(
        label,
        {std::isnan(slope) ? "none, as W is singular" : fmt::format("{:<11.6g} {}", slope, note)},
        out);
  };
  out << "\nPredicted Bellman loss per unit of ln T (a limit, approached slowly)\n";
  for (const auto& [kind, loss] :
       {std::pair("fce", losses.fce), std::pair("pooled_fce", losses.pooled_fce)}) {
    write(
        kind, loss.slope,
        fmt::format("with growth = {}, from about T = {}", loss.growth, RoughHorizon(loss.onset)));
  }
  if (losses.efficient_slope || analysis.singular_noise) {
    write("efficient", losses.efficient_slope.value_or(NAN),
          "the best estimator, updated every step");
  } else {
    WriteLabelled(
        "efficient",
        {fmt::format("none, as {} noise has no Fisher information", kernels::NameOf(analysis.law))},
        out);
  }
}

void WriteStableRadii(const StableRadii& radii, std::ostream& out) {
  const auto write = [&](std::string_view label, double radius, std::string_view kinds) {
    const std::string value = std::isinf(radius) ? "unlimited" : fmt::format("{:.3g}", radius);
    WriteLabelled(label, {fmt::format("{:<11} for {}", value, kinds)}, out);
  };
  out << "\nStable radius (sampled; keep the true ‖θ‖ below it)\n";
  write("visible estimates", radii.visible, "fce and pooled_fce");
  write("all estimates", radii.unrestricted, "the other learners");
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
      width = std::max(width, fmt::format("{:.6g}", entry + 0.0).size());
    }
    for (Eigen::Index i = 0; i < X.rows(); ++i) {
      lines[i] += fmt::format("{}{:>{}.6g}", k == 0 ? "" : "  ", X(i, k) + 0.0, width);
    }
  }
  return lines;
}

void WriteRegulator(const Analysis& analysis, std::ostream& out) {
  out << "\nOptimal feedback, u = -Kx\n";
  WriteLabelled("K", MatrixLines(analysis.lqr.K), out);
  WriteLabelled("P", MatrixLines(analysis.lqr.P), out);
  WriteLabelled("average cost J", {fmt::format("{:.6g}", analysis.J)}, out);
  const double gap = 1 - analysis.spectral_radius;
  WriteLabelled("spectral radius",
                {gap < 1e-4 ? fmt::format("1 - {:.3g}", gap)
                            : fmt::format("{:.6g}", analysis.spectral_radius)},
                out);
}

}  // namespace

std::string AnalysisText(const Analysis& analysis) {
  const Family& family = analysis.family;
  const Structure& structure = analysis.structure;
  std::ostringstream out;
  if (!analysis.title.empty()) out << analysis.title << '\n';
  out << fmt::format("{}, {} and {}", Counted(family.states(), "state"),
                     Counted(family.inputs(), "input"), Counted(family.dimension(), "parameter"));
  if (analysis.point == Analysis::Point::kGiven) {
    out << ", at θ = " << DescribeDirection(analysis.theta, analysis.parameter_names);
  }
  out << '\n';

  out << DescribeRegimes(analysis);
  if (structure.borderline) WriteBorderline(structure, *structure.borderline, out);
  if (family.dimension() > 0) {
    WriteDirections(analysis, out);
    WriteMargins(structure, out);
  }
  if (analysis.stable_radii) WriteStableRadii(*analysis.stable_radii, out);
  if (analysis.predictions) WritePredictions(analysis, *analysis.predictions, out);
  WriteRegulator(analysis, out);
  return out.str();
}

}  // namespace regretta
