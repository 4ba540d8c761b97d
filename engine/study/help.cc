#include "engine/study/help.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/study/keys.h"
#include "engine/study/policy_keys.h"

namespace regretta {
namespace {

constexpr std::string_view kHelpIntroduction =
    R"(A study file is TOML. Feedback is u = −K x, and θ is the offset from the nominal plant.
A matrix is a list of rows, [[0.6, 0], [0, 0]], or a MATLAB string, "[0.6 0; 0 0]". A number is
that multiple of I. A flat list is the diagonal of A, Q, R or W, the column of B, or the row of a
gain. Defaults are in parentheses; a run shows those that it chose for each policy.
)";

// An entry of a list, with its text folded under itself.
std::string HelpEntry(std::string_view name, std::string_view text) {
  constexpr std::size_t kIndent = 20;
  constexpr std::size_t kWidth = 96;
  std::string entry = fmt::format("  {:<{}}", name, kIndent - 2);
  std::size_t column = kIndent;
  for (const std::string_view word : study::Split(text)) {
    if (column + 1 + word.size() > kWidth) {
      entry += "\n" + std::string(kIndent, ' ');
      column = kIndent;
    }
    entry += fmt::format(" {}", word);
    column += 1 + word.size();
  }
  return entry + "\n";
}

std::string PolicyKeysHelp() {
  std::string help;
  for (const study::PolicyKey& key : study::PolicyKeys()) {
    std::string text(key.meaning);
    if (!key.range.text.empty()) text += fmt::format("; {}", key.range.text);
    if (!key.word.empty()) text += fmt::format(", or \"{}\"", key.word);
    help += HelpEntry(key.name, text);
  }
  return help;
}

std::string TablesHelp() {
  std::string help = "\nAt the top of the file\n";
  std::string_view table;
  for (const study::Key& key : study::Keys()) {
    if (key.table != table) {
      if (table == "policy") help += PolicyKeysHelp();
      table = key.table;
      help += fmt::format("\n{}\n", study::Heading(table));
    }
    help += HelpEntry(key.name, key.fallback.empty()
                                    ? std::string(key.meaning)
                                    : fmt::format("{} ({})", key.meaning, key.fallback));
  }
  return help;
}

std::string LawsHelp() {
  std::string help = "\nNoise laws\n";
  for (const kernels::LawName& law : kernels::kLaws) {
    help += law.key.empty() ? fmt::format("  {}\n", law.name)
                            : HelpEntry(law.name, fmt::format("needs {}", law.key));
  }
  return help;
}

std::string KindsHelp() {
  const study::Words shared = study::Split(study::kLearnerKeys);
  std::string help = "\nKinds of policy\n";
  for (const study::PolicyKind& kind : study::PolicyKinds()) {
    if (kind.name == study::kCustomKind) continue;
    study::Words own = kind.keys;
    for (const std::string_view key : shared) std::erase(own, key);
    help += HelpEntry(kind.name, kind.summary);
    if (!own.empty()) help += HelpEntry("", "keys: " + study::Listed(own));
  }
  return help + HelpEntry("all that learn", "keys: " + study::Listed(shared));
}

}  // namespace

std::string StudyFileHelp() {
  return std::string(kHelpIntroduction) + TablesHelp() + LawsHelp() + KindsHelp();
}

}  // namespace regretta
