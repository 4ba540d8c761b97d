#include "engine/stats/schema.h"

#include <algorithm>
#include <array>
#include <deque>
#include <stdexcept>
#include <string>

#include "kernels/readings.h"

namespace regretta {
namespace {

using enum ValueType;
constexpr bool kOptional = true;

// clang-format off
constexpr auto kAxes = std::to_array<VariableSpec>({
    {"policy", "policy", "name of the policy", kText},
    {"radius", "radius", "radius of the truth, before its decay"},
    {"direction", "direction", "index of the truth's direction", kInteger},
    {"horizon", "horizon", "horizon T", kInteger},
    {"parameter", "parameter", "name of the parameter", kText},
    {"epoch", "epoch", "index of the epoch", kInteger},
    {"quantile", "quantile", "level of the quantile"},
    {"trajectory", "trajectory", "index of the trajectory", kInteger, kOptional},
    {"offset", "offset", "distance from the nominal plant along one parameter", kReal, kOptional},
    {"step", "step", "size h of the visible and of the invisible change", kReal, kOptional},
    {"input", "input", "index of the input", kInteger, kOptional},
    {"state", "state", "index of the state", kInteger, kOptional},
});

// Those that do not follow from the table of readings.
constexpr auto kOtherVariables = std::to_array<VariableSpec>({
    {"bellman_loss_std", "cell", "standard deviation of one trajectory's Bellman loss"},
    {"loss_floor", "cell", "floor under the mean Bellman loss, for what the policy knew at the start", kReal, kOptional},
    {"regret_mean", "cell", "regret V_T - V*_T"},
    {"regret_stderr", "cell", "standard error of the regret"},
    {"cost_regret_mean", "cell", "cost regret V_T - T J"},
    {"cost_regret_stderr", "cell", "standard error of the cost regret"},
    {"difference_mean", "cell", "Bellman loss minus the first policy's"},
    {"difference_stderr", "cell", "standard error of that difference, paired"},
    {"trajectories", "cell", "trajectories simulated; 0 in an exact cell", kInteger},
    {"diverged", "cell", "trajectories whose loss passed 1e150", kInteger},
    {"exact", "cell", "1 if the cell's expectations are exact", kInteger},
    {"leapt", "cell", "1 if the cell may draw long epochs from their limit law", kInteger},
    {"worst_trajectory", "cell", "index of the trajectory with the largest Bellman loss; -1 if there is none", kInteger, kOptional},

    {"epoch_start", "cell epoch", "first step of the epoch; -1 past the horizon", kInteger},
    {"epoch_trajectories", "cell epoch", "trajectories that recorded the epoch", kInteger},
    {"epoch_loss_mean", "cell epoch", "mean Bellman loss of the epoch"},
    {"epoch_loss_stderr", "cell epoch", "standard error of the epoch's loss"},
    {"visible_error_mean", "cell epoch", "mean error of the estimate's visible part"},
    {"visible_error_stderr", "cell epoch", "standard error of the visible error"},
    {"visible_error_rms", "cell epoch", "root mean square of the visible error"},
    {"parameter_error_mean", "cell epoch", "mean error of the whole estimate"},
    {"parameter_error_stderr", "cell epoch", "standard error of the parameter error"},
    {"parameter_error_rms", "cell epoch", "root mean square of the parameter error"},
    {"gain_error_mean", "cell epoch", "mean Frobenius error of the gain"},
    {"gain_error_stderr", "cell epoch", "standard error of the gain error"},
    {"gain_error_rms", "cell epoch", "root mean square of the gain error"},
    {"projected_share", "cell epoch", "share of estimates that were projected onto their radius"},

    {"rate_exponent", "policy radius direction", "growth exponent: 0 for ln T, 0.5 for sqrt T"},
    {"rate_exponent_stderr", "policy radius direction", "standard error of the growth exponent"},
    {"rate_verdict", "policy radius direction", "growth that the data show", kText},
    {"log_slope", "policy radius direction", "slope of the straight line in ln T"},
    {"log_slope_stderr", "policy radius direction", "standard error of the slope in ln T"},
    {"log_intercept", "policy radius direction", "intercept of the straight line in ln T"},
    {"sqrt_slope", "policy radius direction", "slope of the straight line in sqrt T"},
    {"sqrt_slope_stderr", "policy radius direction", "standard error of the slope in sqrt T"},
    {"sqrt_intercept", "policy radius direction", "intercept of the straight line in sqrt T"},
    {"predicted_slope", "policy radius direction", "limit of the slope in ln T that theory predicts"},
    {"local_slope", "cell", "slope in ln T since the horizon before"},
    {"local_slope_stderr", "cell", "standard error of the local slope"},
    {"worst_case_mean", "policy radius horizon", "Bellman loss in the worst direction, cross-fitted"},
    {"worst_case_stderr", "policy radius horizon", "standard error of the worst case"},
    {"worst_case_direction", "policy radius horizon", "direction with the largest mean", kInteger},

    {"change", "change", "first step under a changed true plant", kInteger, kOptional},
    {"change_ramp", "change", "steps before that in which the plant moved there", kInteger, kOptional},
    {"theta", "radius direction horizon parameter", "true parameter"},
    {"theta_norm", "radius horizon", "norm of the true parameter"},
    {"direction_vector", "direction parameter", "unit vector of the direction"},
    {"average_cost", "radius direction horizon", "optimal average cost J of the true plant"},
    {"start_value", "radius direction horizon", "x0' P x0 of the true plant"},
    {"horizon_offset", "radius direction horizon", "T J - V*_T of the true plant"},
    {"policy_kind", "policy", "kind of the policy", kText},
    {"policy_base", "policy", "name of the policy without its swept values", kText, kOptional},
    {"why_no_floor", "policy", "why the policy has no floor; empty if it has one", kText, kOptional},
    {"policy_settings", "policy radius", "settings of the policy, defaults included", kText},
    {"triggered", "policy radius", "1 if the policy updates on the determinant trigger", kInteger, kOptional},
    {"rho_max", "policy radius", "largest norm of an estimate, at the last horizon; infinite if unset", kReal, kOptional},
    {"safeguard_state_norm", "policy radius", "norm of the state at which the safeguard acts; infinite if unset", kReal, kOptional},
    {"techniques", "policy", "ways in which the policy's variance was reduced", kText},

    {"gain_path", "parameter offset input state", "optimal gain along one parameter", kReal, kOptional},
    {"gain_sensitivity", "parameter", "norm of the gain's derivative at the nominal plant", kReal, kOptional},
    {"parameter_role", "parameter", "visible, harmless, harmful or redundant", kText, kOptional},
    {"interaction", "step", "change of the optimal gain when an invisible change joins a visible one", kReal, kOptional},
    {"interaction_leading", "step", "term of order h^2 of that change", kReal, kOptional},
});

constexpr auto kResultAttributes = std::to_array<AttributeSpec>({
    {"format_version", kInteger, "version of this layout"},
    {"complete", kInteger, "1 if the run finished, 0 if it can be resumed"},
    {"title", kText, "title of the study"},
    {"regime", kText, "the theorem's answer: bounded, logarithmic, sqrt, or none outside its assumptions"},
    {"true_regime", kText, "the same at the true plant, if the study has just one", kOptional},
    {"borderline", kInteger, "1 if the regime depends on the tolerance"},
    {"truth_given", kInteger, "1 if the study gave the true plant as matrices", kOptional},
    {"true_plants", kText, "how the true plant differs between trajectories or in time, if it does", kOptional},
    {"prior_knowledge", kText, "what the learners knew at the start", kOptional},
    {"law", kText, "noise law"},
    {"decay", kReal, "the truth shrinks as T^-decay"},
    {"estimator", kText, "plain or reduced"},
    {"seed", kText, "seed of the noise, in decimal"},
    {"trajectories_requested", kInteger, "count that the whole study asks for"},
    {"relative_stderr", kReal, "precision that it asks for; NaN if none"},
    {"shard", kText, "K/N; 0/1 for a whole study"},
    {"study", kText, "text of the study file"},
    {"settings", kText, "every resolved setting, as JSON; equal settings mean the same study"},
    {"warnings", kText, "the plan's warnings, one to a line"},
    {"result_warnings", kText, "warnings about the results, one to a line", kOptional},
    {"program_version", kText, "version of Regretta that last wrote the file"},
    {"program_commit", kText, "its commit"},
    {"contributing_commits", kText, "every commit that simulated some of the trajectories", kOptional},
    {"simd_target", kText, "instruction sets that computed the results"},
});

constexpr std::string_view kSweptPrefix = "policy_";
constexpr VariableSpec kSweptKey{"policy_KEY", "policy", "value of a swept key; NaN for a policy without it", kReal, kOptional};
constexpr VariableSpec kRecordedMean{"recorded_NAME_mean", "cell", "mean of a value that the policy recorded, as it stood at the horizon", kReal, kOptional};
constexpr VariableSpec kRecordedError{"recorded_NAME_stderr", "cell", "standard error of the recorded value's mean", kReal, kOptional};
constexpr VariableSpec kRecordedInTrace{"recorded_NAME", "policy time", "value that the policy recorded, as it stood at the step", kReal, kOptional};

constexpr auto kTraceVariables = std::to_array<VariableSpec>({
    {"policy", "policy", "name of the policy", kText},
    {"time", "time", "step t", kInteger},
    {"state", "state", "index of the state", kInteger},
    {"input", "input", "index of the input", kInteger},
    {"parameter", "parameter", "name of the parameter", kText},

    {"x", "policy time state", "state"},
    {"u", "policy time input", "input"},
    {"gain", "policy time input state", "gain K in force"},
    {"estimate", "policy time parameter", "estimate of the parameter in force"},
    {"loss", "policy time", "Bellman loss of the step"},
    {"true_parameter", "parameter", "true parameter", kReal, kOptional},
    {"change", "change", "first step under a changed true plant", kInteger, kOptional},
    {"change_ramp", "change", "steps before that in which the plant moved there", kInteger, kOptional},
    {"true_parameter_path", "time parameter", "true parameter in force, if it changes", kReal, kOptional},
    {"optimal_gain_path", "time input state", "best gain K_t, if the true plant changes", kReal, kOptional},
    {"optimal_gain", "input state", "optimal gain of the true plant", kReal, kOptional},
});

constexpr auto kLeagueVariables = std::to_array<VariableSpec>({
    {"system", "system", "name of the system", kText},
    {"policy", "policy", "name of the entry", kText},
    {"mean_ratio", "system policy", "mean Bellman loss over the floor"},
    {"mean_ratio_stderr", "system policy", "standard error of the mean ratio"},
    {"mean_rank", "system policy", "1 + the entries with a clearly lower mean ratio; 0 without a score", kInteger},
    {"median_ratio", "system policy", "median Bellman loss over the floor"},
    {"median_ratio_stderr", "system policy", "standard error of the median ratio"},
    {"median_rank", "system policy", "1 + the entries with a clearly lower median ratio; 0 without a score", kInteger},
    {"chosen", "system policy", "settings of the sweep's member with the least mean", kText},
    {"floor", "system policy", "floor under the mean Bellman loss"},
    {"scored_trajectories", "system policy", "trajectories behind the scores", kInteger},
    {"system_horizon", "system", "horizon T", kInteger},
    {"overall_mean_ratio", "policy", "geometric mean of the mean ratios"},
    {"overall_mean_ratio_stderr", "policy", "standard error of the overall mean ratio"},
    {"overall_mean_rank", "policy", "1 + the entries with a clearly lower overall mean ratio; 0 without a score", kInteger},
    {"overall_mean_ties", "policy", "entries whose overall mean ratio cannot be told from this one", kText},
    {"overall_median_ratio", "policy", "geometric mean of the median ratios"},
    {"overall_median_ratio_stderr", "policy", "standard error of the overall median ratio"},
    {"overall_median_rank", "policy", "1 + the entries with a clearly lower overall median ratio; 0 without a score", kInteger},
    {"overall_median_ties", "policy", "entries whose overall median ratio cannot be told from this one", kText},
});

constexpr auto kTraceAttributes = std::to_array<AttributeSpec>({
    {"title", kText, "title of the study"},
    {"trajectory", kInteger, "index of the trajectory"},
    {"radius", kReal, "radius of the truth, before its decay"},
    {"direction", kInteger, "index of the truth's direction"},
    {"seed", kText, "seed of the noise, in decimal"},
});
// clang-format on

// The other variables of the readings are optional, as some format lacks each of them.
constexpr auto kInEveryFormat = std::to_array<std::string_view>(
    {"bellman_loss_mean", "bellman_loss_stderr", "bellman_loss_quantile", "riccati_failures",
     "unstable_epochs"});

std::vector<VariableSpec> ListResultVariables() {
  using kernels::Statistics;
  static std::deque<std::string> texts;  // at which the list points
  std::vector<VariableSpec> specs(kAxes.begin(), kAxes.end());
  for (const kernels::ReadingSpec& reading : kernels::kReadings) {
    const auto add = [&](std::string_view suffix, std::string_view axes, std::string_view lead,
                         ValueType type = kReal) {
      const std::string& name = texts.emplace_back(reading.name).append(suffix);
      const std::string& meaning = texts.emplace_back(lead).append(reading.meaning);
      specs.push_back({name, axes, meaning, type, std::ranges::count(kInEveryFormat, name) == 0});
    };
    if (reading.statistics == Statistics::kTotal) add("", "cell", "", kInteger);
    if (reading.statistics >= Statistics::kMean) {
      add("_mean", "cell", "mean ");
      add("_stderr", "cell", "standard error of the mean ");
    }
    if (reading.statistics >= Statistics::kQuantiles) {
      add("_quantile", "cell quantile", "quantile of the ");
      add("_quantile_stderr", "cell quantile", "standard error of the quantile of the ");
    }
    if (reading.statistics == Statistics::kPath) add("", "cell trajectory", "");
  }
  specs.insert(specs.end(), kOtherVariables.begin(), kOtherVariables.end());
  return specs;
}

}  // namespace

std::span<const VariableSpec> ResultVariables() {
  static const std::vector<VariableSpec> kSpecs = ListResultVariables();
  return kSpecs;
}
std::span<const AttributeSpec> ResultAttributes() { return kResultAttributes; }
std::span<const VariableSpec> TraceVariables() { return kTraceVariables; }
std::span<const AttributeSpec> TraceAttributes() { return kTraceAttributes; }
std::span<const VariableSpec> LeagueVariables() { return kLeagueVariables; }

const VariableSpec& SpecOf(std::string_view name, bool in_trace) {
  if (IsRecorded(name)) {
    if (in_trace) return kRecordedInTrace;
    return name.ends_with("_stderr") ? kRecordedError : kRecordedMean;
  }
  for (const auto table : {ResultVariables(), TraceVariables(), LeagueVariables()}) {
    const auto found = std::ranges::find(table, name, &VariableSpec::name);
    if (found != table.end()) return *found;
  }
  if (name.starts_with(kSweptPrefix)) return kSweptKey;
  throw std::out_of_range("results have no variable " + std::string(name));
}

bool IsSweptKey(std::string_view name) {
  return name.starts_with(kSweptPrefix) && &SpecOf(name) == &kSweptKey;
}

std::vector<std::string_view> AxesOf(const VariableSpec& spec) {
  std::vector<std::string_view> axes;
  for (std::string_view rest = spec.axes; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    if (word == "cell") {
      axes.insert(axes.end(), {"policy", "radius", "direction", "horizon"});
    } else {
      axes.push_back(word);
    }
  }
  return axes;
}

}  // namespace regretta
