#include "engine/report/tex.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "engine/joined.h"

namespace regretta::report {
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
    {"*", "{*}"}, {"--", "{-}{-}"},
    {"α", "$\\alpha$"}, {"β", "$\\beta$"}, {"γ", "$\\gamma$"}, {"δ", "$\\delta$"},
    {"ε", "$\\varepsilon$"}, {"ζ", "$\\zeta$"}, {"η", "$\\eta$"}, {"θ̂", "$\\hat\\theta$"},
    {"θ", "$\\theta$"}, {"ι", "$\\iota$"}, {"κ", "$\\kappa$"}, {"λ", "$\\lambda$"},
    {"μ", "$\\mu$"}, {"ν", "$\\nu$"}, {"ξ", "$\\xi$"}, {"π", "$\\pi$"}, {"ρ", "$\\rho$"},
    {"σ", "$\\sigma$"}, {"τ", "$\\tau$"}, {"υ", "$\\upsilon$"}, {"φ", "$\\phi$"},
    {"χ", "$\\chi$"}, {"ψ", "$\\psi$"}, {"ω", "$\\omega$"}, {"Γ", "$\\Gamma$"},
    {"Δ", "$\\Delta$"}, {"Θ", "$\\Theta$"}, {"Λ", "$\\Lambda$"}, {"Ξ", "$\\Xi$"},
    {"Π", "$\\Pi$"}, {"Σ", "$\\Sigma$"}, {"Φ", "$\\Phi$"}, {"Ψ", "$\\Psi$"}, {"Ω", "$\\Omega$"},
    {"√", "$\\surd$"}, {"∞", "$\\infty$"}, {"≤", "$\\le$"}, {"≥", "$\\ge$"}, {"−", "$-$"},
    {"ϵ", "$\\epsilon$"}, {"ϑ", "$\\vartheta$"}, {"ϕ", "$\\phi$"}, {"ϖ", "$\\varpi$"},
    {"ϱ", "$\\varrho$"}, {"ς", "$\\varsigma$"}, {"ο", "$o$"}, {"Υ", "$\\Upsilon$"},
    {"ℓ", "$\\ell$"}, {"µ", "$\\mu$"}, {"∆", "$\\Delta$"}, {"∇", "$\\nabla$"}, {"∂", "$\\partial$"},
    {"‖", "$\\|$"}, {"≈", "$\\approx$"}, {"≠", "$\\ne$"}, {"∝", "$\\propto$"}, {"∈", "$\\in$"},
    {"→", "$\\to$"}, {"×", "$\\times$"}, {"±", "$\\pm$"}, {"·", "$\\cdot$"}, {"°", "$^\\circ$"},
    {"′", "$'$"}, {"½", "$\\frac12$"}, {"⁻", "$^-$"}, {"⁰", "$^0$"}, {"¹", "$^1$"}, {"²", "$^2$"},
    {"³", "$^3$"}, {"⁴", "$^4$"}, {"⁵", "$^5$"}, {"⁶", "$^6$"}, {"⁷", "$^7$"}, {"⁸", "$^8$"},
    {"⁹", "$^9$"}, {"₀", "$_0$"}, {"₁", "$_1$"}, {"₂", "$_2$"}, {"₃", "$_3$"}, {"₄", "$_4$"},
    {"₅", "$_5$"}, {"₆", "$_6$"}, {"₇", "$_7$"}, {"₈", "$_8$"}, {"₉", "$_9$"}, {"–", "--"},
    {"—", "---"}, {"‘", "`"}, {"’", "'"}, {"“", "``"}, {"”", "''"}, {"…", "\\dots{}"},
});
// clang-format on

constexpr auto kNumberReplacements =
    std::to_array<Replacement>({{"±", "\\pm"}, {",", "{,}"}, {"inf", "\\infty"}, {"~", "{\\sim}"}});

// The first character of a text in UTF-8, which is not in a table of replacements.
std::pair<std::string_view, std::string> FirstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const int length = std::countl_one(lead);
  const std::string_view bytes = text.substr(0, std::max(length, 1));
  if (length == 0) return {bytes, lead < ' ' || lead == 0x7F ? " " : std::string(bytes)};
  const auto continues = [](unsigned char byte) { return std::countl_one(byte) == 1; };
  if (length == 1 || length > 4 || std::ssize(bytes) < length ||
      !std::ranges::all_of(bytes.substr(1), continues)) {
    return {text.substr(0, 1), "?"};
  }
  unsigned point = lead & (0x7FU >> length);
  for (const char byte : bytes.substr(1)) point = point << 6U | (byte & 0x3FU);
  // pdfLaTeX's default fonts have the accented Latin letters, but for these.
  constexpr std::string_view kLacking = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
  if (point >= 0xC0 && point < 0x180 && kLacking.find(bytes) == std::string_view::npos) {
    return {bytes, std::string(bytes)};
  }
  return {bytes, fmt::format(R"({{\ifdefined\Umathchar {}\else[U+{:04X}]\fi}})", bytes, point)};
}

std::string Replaced(std::string_view text, std::span<const Replacement> replacements) {
  std::string result;
  while (!text.empty()) {
    const auto starts = [&](const Replacement& each) { return text.starts_with(each.first); };
    const auto found = std::ranges::find_if(replacements, starts);
    const auto [from, to] = found != replacements.end()
                                ? std::pair(found->first, std::string(found->second))
                                : FirstCharacter(text);
    result += to;
    text.remove_prefix(from.size());
  }
  return result;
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

std::string Escaped(std::string_view text) { return Replaced(text, kTextReplacements); }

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

std::string Line(const std::vector<std::string>& fields) {
  return fmt::format("    {} \\\\\n", Joined(fields, " & "));
}

std::string Float(std::string_view caption, std::string_view size, std::string_view columns,
                  std::string_view head, std::string_view body) {
  return fmt::format(R"(% This table needs \usepackage{{booktabs}}.
\begin{{table}}
  \centering
  {}
  \caption{{{}}}
  \begin{{tabular}}{{{}}}
    \toprule
{}    \midrule
{}    \bottomrule
  \end{{tabular}}
\end{{table}}
)",
                     size, caption, columns, head, body);
}

std::string Float(std::string_view caption, const Table& table) {
  return Float(caption, "\\small", 'l' + std::string(table.columns().size() - 1, 'r'), Head(table),
               Body(table));
}

}  // namespace regretta::report
