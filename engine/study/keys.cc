#include "engine/study/keys.h"

#include <fmt/format.h>

#include "engine/joined.h"
#include "engine/study/limits.h"
#include "engine/study/read.h"
#include "kernels/noise/law.h"

namespace regretta::study {
namespace {

using kernels::kMaxMagnitude, kernels::kNonNegative, kernels::kPositive, kernels::Range;

constexpr Range kAtLeastOne{1, kMaxMagnitude, false, false, "at least 1"};
constexpr Range kAboveOne{1, kMaxMagnitude, true, false, "above 1"};
constexpr Range kAboveTwo{2, kMaxMagnitude, true, false, "above 2"};
constexpr Range kFraction{0, 1, true, false, "between 0 and 1"};
constexpr Range kCount{1, kMaxHorizon, false, false, "from 1 to 2^50"};
constexpr Range kCountOrZero{0, kMaxHorizon, false, false, "from 0 to 2^50"};
constexpr Range kUpToOne{1e-150, 1, false, false, "above 0 and at most 1"};
constexpr Range kCellCount{1, kMaxCells, false, false, "from 1 to 100000"};

// Of every policy that has epochs: a built-in learner or a custom policy.
constexpr Key kEpochKeys[] = {
    {"first_epoch", "N_0, the number of steps in the first epoch", "32", kCount},
    {"growth", "the ratio of each epoch's length to the one before, or another rule",
     "that of the kind", kAtLeastOne, "linear determinant"},
    {"warmup", "a table for steps before t = 0, whose loss is not charged", "none"},
    {"min_epoch", "the shortest epoch under the determinant trigger", "1", kCount},
    {"max_epoch", "the longest epoch under the determinant trigger", "1/(1 − forgetting)", kCount},
    {"safeguard", "a table for a return to system.gain, whose loss is charged", "none"},
    {"forgetting", "λ: at each update, earlier data lose weight by λ for each step since", "1",
     kUpToOne}};
// A custom policy explores and estimates in its own code, so it has none of these.
constexpr Key kBuiltInKeys[] = {
    {"exploration_std", "σ, the standard deviation of the input noise in the first epoch",
     "chosen for ce; 0 for the others", kNonNegative},
    {"exploration_decay", "p in σ_j = σ · (N_j/N_0)^(−p)", "0.25", kNonNegative},
    {"rho_max", "the largest norm of an estimate",
     "the larger of 0.9 times the stable radius and 1.2 ‖θ‖; inf with truth.A or truth.B",
     kernels::kPositiveOrInf}};
constexpr Key kFixedKeys[] = {{"gain", "the K of u = −K x", ""}};
constexpr Key kCustomKeys[] = {
    {"options", "a table of numbers for its code", "none"},
    {"ridge", "the λ in the determinant trigger's V = λI + Σ z z'", "1e-5", kPositive}};

std::vector<Key> LearnerKeys() {
  std::vector<Key> keys(std::begin(kEpochKeys), std::end(kEpochKeys));
  keys.insert(keys.end(), std::begin(kBuiltInKeys), std::end(kBuiltInKeys));
  return keys;
}

bool NeedsTriggerOrPooling(const Key& key) {
  return key.name == "min_epoch" || key.name == "max_epoch" || key.name == "forgetting";
}

std::vector<Kind> ListKinds() {
  std::vector<Kind> kinds{{"nominal", "Holds system.gain, which is K0 by default."},
                          {"fixed", "Holds a given gain.", kFixedKeys}};
  for (const kernels::LearnerKind& kind : kernels::LearnerKinds()) {
    auto growth =
        kind.growth == kind.kOnTrigger ? "\"determinant\"" : fmt::format("{}", kind.growth);
    if (kind.growth != kind.kOnTrigger && !kind.needs_timetable) {
      const bool all = kind.estimates == kernels::LearnerKind::Estimates::kAllParameters;
      growth += fmt::format(R"( if rho_max is {}, and otherwise "determinant")",
                            all ? "within the stable radius" : "finite");
    }
    const std::string summary = fmt::format("{} By default, growth = {}.", kind.summary, growth);
    std::vector<Key> shared = LearnerKeys();
    if (kind.needs_timetable) std::erase_if(shared, NeedsTriggerOrPooling);
    kinds.push_back({kind.name, summary, kind.options, shared, &kind});
  }
  kinds.push_back({"custom",
                   "Your own, in Python or C++.",
                   kCustomKeys,
                   {std::begin(kEpochKeys), std::end(kEpochKeys)}});
  return kinds;
}

constexpr std::string_view kHelpIntroduction =
    R"(A study file is TOML. Feedback is u = −K x, and θ is the offset from the nominal plant.
A matrix is a list of rows, [[0.6, 0], [0, 0]], or text from MATLAB or NumPy, "[0.6 0; 0 0]". A
number is that multiple of I. A flat list is the diagonal of A, Q, R or W, the column of B, or the
row of a gain. A list in a policy's numeric key sweeps that key. Defaults are in parentheses.
)";

// A line or more for each key, with its text folded under itself.
std::string KeysHelp(std::span<const Key> keys) {
  std::string help = "\n";
  for (const Key& key : keys) {
    const std::string values = Alternatives(Split(key.word), key.range.text);
    std::string text = std::string(key.meaning) + (values.empty() ? "" : "; ") + values;
    if (!key.default_text.empty()) text += fmt::format(" ({})", key.default_text);
    help += Wrapped(fmt::format("  {}", key.name), /*margin=*/20, text, /*width=*/96);
  }
  return help;
}

}  // namespace

const std::vector<Table>& Tables() {
  static const std::string kLaws = Joined(NamesOf(kernels::kLaws), " ");
  static const std::string kKinds = Joined(NamesOf(Kinds()), " ");
  static const std::vector<Table> kTables{
      {"",
       {{"title", "a label for the results", "none"},
        {"system", "the table of what the learners know: the nominal plant and the costs", ""},
        {"noise", "the table with the law of w", "Gaussian, with W = I"},
        {"truth", "the table with the true plants", ""},
        {"study", "the table with the horizons and the number of trajectories", ""},
        {"policy", "a table for each policy to run", "dual and nominal"}}},
      {"system",
       {{"A", "the nominal state matrix in x(t+1) = A x(t) + B u(t) + w", "no model"},
        {"B", "the nominal input matrix", "no model"},
        {"Q", "the cost of the state, symmetric and positive semidefinite", ""},
        {"R", "the cost of the input, symmetric and positive definite", ""},
        {"x0", "the initial state", "0"},
        {"gain", "the learners' first gain, which nominal holds", "K0; without a model, 0"},
        {"parameter", "a table for each entry of θ", "none"},
        {"unknown", "instead, the matrices that are wholly unknown", "none", {}, "A B AB"},
        {"uncertainty",
         "each unknown entry's standard deviation as a share of its size, or a table of them",
         "fitted to the data", kNonNegative},
        {"rank_tolerance", "the threshold that settles a borderline regime", "1e-8", kFraction}}},
      {"system.uncertainty",
       {{"A", "the standard deviation of each entry of A, or one number for all; 0 means known",
         ""},
        {"B", "the standard deviation of each entry of B, or one number for all", ""}}},
      {"system.parameter",
       {{"name", "a label, different from the others", "theta1, theta2, ..."},
        {"A", "the change in A for a unit of the parameter", "0"},
        {"B", "the change in B for a unit of the parameter", "0"},
        {"std", "its standard deviation; 0 means known", "fitted to the data", kNonNegative},
        {"invisible", "true sets A = B K0, which nominal feedback cannot see", "false"}}},
      {"noise",
       {{"law", "the law of w", "gaussian", {}, kLaws},
        {"W", "the covariance of w, symmetric and positive semidefinite",
         "I, or that of the samples"},
        {"degrees", "the degrees of freedom of student_t", "", kAboveTwo},
        {"samples", "the recorded noise, with a row for each step; or a stack of recordings", ""}}},
      {"truth",
       {{"radius", "one r or a list, in θ = r T^(−decay) v/‖v‖", "", kNonNegative},
        {"decay", "0 for fixed plants, or 0.25 for the paper's shrinking ones", "", kNonNegative},
        {"directions", "the v, as rows, a count or a subspace",
         "each axis with both signs, and a few mixtures", kCellCount, "visible invisible harmful"},
        {"theta", "one fixed θ, in place of the three keys above; or a stack", "none"},
        {"A", "the true state matrix, in place of the four keys above; or a stack",
         "the nominal one"},
        {"B", "the true input matrix, or a stack", "the nominal one"},
        {"draw",
         "instead, a plant for each trajectory from the stated uncertainty",
         "none",
         {},
         "prior"},
        {"change", "a table for each change of the true plant in time", "none"}}},
      {"truth.change",
       {{"at", "the first step under the new plant", "", kCount},
        {"ramp", "the steps before that, in which it moves there in a straight line", "0",
         kCountOrZero},
        {"theta", "the new θ", "none"},
        {"A", "instead, the new state matrix", "the one before"},
        {"B", "the new input matrix", "the one before"}}},
      {"study",
       {{"horizons", "a horizon T, a list of them, or a range", "", kCount},
        {"trajectories", "the number in each cell",
         "10000; a stack's length; no limit with relative_stderr", kCount},
        {"seed", "the seed of all random streams", "1", kNonNegative},
        {"relative_stderr", "stop once every Bellman loss is this precise", "never", kFraction},
        {"estimator", "reduced has less variance, but no quantiles", "plain", {}, "plain reduced"},
        {"leap_after", "draw epochs this long from their limit law", "never", kCount},
        {"floor", "true also computes the floor under the Bellman loss", "false"},
        {"keep_trajectories", "true also stores each trajectory's losses", "false"},
        {"quantiles", "the levels of the quantiles, such as [0.5, 0.999]",
         "nine, from 0.01 to 0.99", kFraction}}},
      {"study.horizons",
       {{"from", "the first horizon", "", kCount},
        {"to", "the bound on the last horizon", "", kCount},
        {"factor", "the ratio of each horizon to the one before", "2", kAboveOne},
        {"step", "instead, the difference between them", "none", kCount}}},
      {"policy",
       {{"kind", "the kind of policy, such as \"dual\"", "", {}, kKinds},
        {"name", "a label, different from the others", "the kind"}}},
      {"policy.warmup",
       {{"steps", "the length of the warm-up", "100", kCount},
        {"exploration_std", "the size σ of its input noise", "√(0.2 J/tr S)", kNonNegative},
        {"gain", "the gain that it holds", "system.gain"}}},
      {"policy.safeguard",
       {{"state_norm", "the bound on ‖x‖ past which system.gain takes over", "", kPositive},
        {"steps", "the number of steps for which system.gain is then played", "", kCount}}}};
  return kTables;
}

const std::vector<Kind>& Kinds() {
  static const std::vector<Kind> kKinds = ListKinds();
  return kKinds;
}

std::string Heading(std::string_view table) {
  if (table.empty()) return "the top of the file";
  const bool repeats = table == "policy" || table == "system.parameter" || table == "truth.change";
  return repeats ? fmt::format("[[{}]]", table) : fmt::format("[{}]", table);
}

}  // namespace regretta::study

std::string regretta::StudyFileHelp() {
  std::string help(study::kHelpIntroduction);
  for (const auto& [path, keys] : study::Tables()) {
    help += fmt::format("\nKeys of {}{}", study::Heading(path), study::KeysHelp(keys));
  }
  help += "\nKeys of every policy that learns" + study::KeysHelp(study::LearnerKeys());
  for (const auto& [name, summary, own, shared, learner] : study::Kinds()) {
    help += fmt::format("\nkind = \"{}\"\n  {}{}", name, summary, study::KeysHelp(own));
  }
  return help;
}
