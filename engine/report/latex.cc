#include "engine/report/latex.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "engine/report/rows.h"
#include "engine/stats/warnings.h"

namespace regretta {
namespace report {
namespace {

using Replacement = std::pair<std::string_view, std::string_view>;

// Brackets, stars and hyphens are braced, as a line break would read the first two as its own
// arguments, and hyphens would join into a dash. pdfLaTeX has no Greek letters outside formulas.
// clang-format off
constexpr auto kTextReplacements = std::to_array<Replacement>({
    {"\\", "\\textbackslash{}"}, {"{", "\\{"}, {"}", "\\}"}, {"$", "\\$"}, {"&", "\\&"},
    {"#", "\\#"}, {"%", "\\%"}, {"_", "\\_"}, {"^", "\\textasciicircum{}"},
    {"~", "\\textasciitilde{}"}, {"<", "\\textless{}"}, {">", "\\textgreater{}"},
    {"|", "\\textbar{}"}, {"`", "\\textasciigrave{}"}, {"\"", "\\texttt{\"}"}, {"[", "{[}"},
    {"*", "{*}"}, {"--", "{-}{-}"}, {"\n", " "},
    {"α", "$\\alpha$"}, {"β", "$\\beta$"}, {"γ", "$\\gamma$"}, {"δ", "$\\delta$"},
    {"ε", "$\\varepsilon$"}, {"ζ", "$\\zeta$"}, {"η", "$\\eta$"}, {"θ̂", "$\\hat\\theta$"},
    {"θ", "$\\theta$"}, {"ι", "$\\iota$"}, {"κ", "$\\kappa$"}, {"λ", "$\\lambda$"},
    {"μ", "$\\mu$"}, {"ν", "$\\nu$"}, {"ξ", "$\\xi$"}, {"π", "$\\pi$"}, {"ρ", "$\\rho$"},
    {"σ", "$\\sigma$"}, {"τ", "$\\tau$"}, {"υ", "$\\upsilon$"}, {"φ", "$\\phi$"},
    {"χ", "$\\chi$"}, {"ψ", "$\\psi$"}, {"ω", "$\\omega$"}, {"Γ", "$\\Gamma$"},
    {"Δ", "$\\Delta$"}, {"Θ", "$\\Theta$"}, {"Λ", "$\\Lambda$"}, {"Ξ", "$\\Xi$"},
    {"Π", "$\\Pi$"}, {"Σ", "$\\Sigma$"}, {"Φ", "$\\Phi$"}, {"Ψ", "$\\Psi$"}, {"Ω", "$\\Omega$"},
    {"√", "$\\surd$"}, {"∞", "$\\infty$"}, {"≤", "$\\le$"}, {"≥", "$\\ge$"}, {"−", "$-$"},
});
// clang-format on

constexpr auto kNumberReplacements =
    std::to_array<Replacement>({{"±", "\\pm"}, {",", "{,}"}, {"inf", "\\infty"}, {"~", "{\\sim}"}});

std::string Replaced(std::string_view text, std::span<const Replacement> replacements) {
  std::string result;
  while (!text.empty()) {
    const auto starts = [&](const Replacement& each) { return text.starts_with(each.first); };
    const auto found = std::find_if(replacements.begin(), replacements.end(), starts);
    const auto [from, to] =
        found != replacements.end() ? *found : Replacement(text.substr(0, 1), text.substr(0, 1));
    result += to;
    text.remove_prefix(from.size());
  }
  return result;
}

std::string Escaped(std::string_view text) { return Replaced(text, kTextReplacements); }

// "1.4e+04 ± 12" becomes "$1.4{\times}10^{4} \pm 12$".
std::string Formula(std::string number) {
  if (number.empty()) return "";
  for (std::size_t e = 0; (e = number.find('e', e)) != std::string::npos;) {
    std::size_t length = 0;
    const int exponent = std::stoi(number.substr(e + 1), &length);
    const std::string power = fmt::format("{{\\times}}10^{{{}}}", exponent);
    number.replace(e, length + 1, power);
    e += power.size();
  }
  return '$' + Replaced(number, kNumberReplacements) + '$';
}

std::vector<CellIndex> LatexCells(const Dataset& results) {
  constexpr std::size_t kRowsOnAPage = 40;
  std::vector<std::size_t> horizons = ShownHorizons(results);
  if (results["rate_verdict"].all<std::string>().size() * horizons.size() > kRowsOnAPage) {
    horizons = {horizons.back()};
  }
  std::vector<CellIndex> cells;
  for (std::size_t p = 0; p < results.Size("policy"); ++p) {
    for (std::size_t r = 0; r < results.Size("radius"); ++r) {
      for (std::size_t d = 0; d < results.Size("direction"); ++d) {
        for (const std::size_t h : horizons) cells.push_back({p, r, d, h});
      }
    }
  }
  return cells;
}

// Its quantities and headings are LaTeX already.
Table LatexTable(const Dataset& results, const std::vector<CellIndex>& cells) {
  CellRows rows(results, cells);
  rows.Add({"", "Policy", {}, true}, [&](CellIndex cell) {
    const bool first = cell.radius == 0 && cell.direction == 0 && cell.horizon == cells[0].horizon;
    return first ? results["policy"].at<std::string>({cell.policy}) : "";
  });
  if (results.Size("radius") > 1) {
    rows.Add({"", "Radius", {}}, [&](CellIndex cell) {
      return WithError({results["radius"].at({cell.radius}), 0});
    });
  }
  if (results.Size("direction") > 1) {
    rows.Add({"", "Direction", {}}, [](CellIndex cell) { return std::to_string(cell.direction); });
  }
  rows.AddHorizon("$T$");
  rows.AddEstimate("Bellman loss", "Mean", "bellman_loss");
  rows.AddQuantile("Bellman loss", "Median", "bellman_loss", 0.5);
  rows.AddFloor("Floor", "Loss", "Multiple");
  rows.AddEstimate("Regret", "Mean", "regret");
  rows.AddQuantile("Realized regret", "Median", "realized_regret", 0.5);
  return rows.table();
}

std::string Caption(const Dataset& results) {
  std::string caption = Escaped(results.Get("title"));
  if (!caption.empty()) caption += caption.ends_with('.') ? " " : ". ";
  const auto& exact = results["exact"].all<std::int64_t>();
  if (std::count(exact.begin(), exact.end(), 0) == 0) return caption + "Every value is exact.";
  caption += fmt::format("Statistics of {} trajectories; $\\pm$ is one standard error.",
                         TrajectoryCounts(results));
  if (results["exact"].Largest() != 0) caption += " A mean without an error is exact.";
  if (results["leapt"].Largest() != 0) {
    caption += " At a horizon marked $\\sim$, long epochs are drawn from their limit law.";
  }
  return caption;
}

std::string Line(const std::vector<std::string>& fields) {
  return fmt::format("    {} \\\\\n", fmt::join(fields, " & "));
}

std::string Head(const Table& table) {
  std::vector<std::string> quantities;
  std::string rules;
  for (const auto [first, size] : table.Spans()) {
    const std::string& quantity = table.columns()[first].quantity;
    quantities.push_back(fmt::format("\\multicolumn{{{}}}{{c}}{{{}}}", size, quantity));
    if (!quantity.empty())
      rules += fmt::format(" \\cmidrule(lr){{{}-{}}}", first + 1, first + size);
  }
  std::vector<std::string> headings;
  for (const Column& column : table.columns()) headings.push_back(column.heading);
  return Line(quantities) + "   " + rules + '\n' + Line(headings);
}

std::string Body(const Table& table) {
  const std::vector<std::string>& names = table.columns().front().entries;
  const bool grouped = std::count(names.begin(), names.end(), "") > 0;
  std::string text;
  for (std::size_t row = 0; row < names.size(); ++row) {
    if (grouped && row > 0 && !names[row].empty()) text += "    \\addlinespace\n";
    std::vector<std::string> fields;
    for (const Column& column : table.columns()) {
      fields.push_back(column.is_text ? Escaped(column.entries[row])
                                      : Formula(column.entries[row]));
    }
    text += Line(fields);
  }
  return text;
}

}  // namespace
}  // namespace report

std::string Latex(const Dataset& results) {
  const report::Table table = report::LatexTable(results, report::LatexCells(results));
  return fmt::format(R"(% This table needs \usepackage{{booktabs}}.
\begin{{table}}
  \centering
  \small
  \caption{{{}}}
  \begin{{tabular}}{{l{}}}
    \toprule
{}    \midrule
{}    \bottomrule
  \end{{tabular}}
\end{{table}}
)",
                     report::Caption(results), std::string(table.columns().size() - 1, 'r'),
                     report::Head(table), report::Body(table));
}

}  // namespace regretta
