#include "engine/describe/policy_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/joined.h"
#include "engine/model/stable_radius.h"
#include "kernels/policies/shared_keys.h"

namespace regretta {
namespace {

using kernels::Schedule;

// The structured bindings in this file name every field, so a new one does not compile until it has
// been given its place here. Those that go unused follow from the others, or serve only warnings.
void AddTiming(const Schedule& schedule, Json& keys) {
  const auto& [first_epoch, growth, ratio, min_epoch, max_epoch, exploration_std, exploration_decay,
               trigger_ratio, forgetting] = schedule;
  if (forgetting < 1) keys["forgetting"] = forgetting;
  if (schedule.triggered()) {
    keys["growth"] = "determinant";
    keys["min_epoch"] = min_epoch;
    if (trigger_ratio != 2) keys["determinant_ratio"] = trigger_ratio;
    if (max_epoch < Schedule::kEndless) keys["max_epoch"] = max_epoch;
  } else {
    keys["first_epoch"] = first_epoch;
    keys["growth"] = growth == Schedule::Growth::kLinear ? Json("linear") : Json(ratio);
  }
}

Json ValueOf(const OptionValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return JsonNumber(*number);
  return std::visit([](const auto& other) { return Json(other); }, value);
}

Json KeysOf(const Policy& policy, const ResolvedPolicy& resolved) {
  const auto& [kind, options, each_epoch, each_step, rho_max, prior, prior_gram, schedule,
               exploration_shape, first_gain, may_choose_first_gain, warmup, safeguard] =
      static_cast<const kernels::PolicySettings&>(resolved);
  const bool fixed_radius = resolved.fixed_radius.has_value();
  Json keys = Json::object();
  if (policy.gain) keys["gain"] = JsonRows(*policy.gain);
  if (kind != nullptr || resolved.epoch_policy || schedule.explores()) AddTiming(schedule, keys);
  if (kind != nullptr) keys[fixed_radius ? "fixed_radius" : "rho_max"] = JsonNumber(rho_max);
  for (const kernels::Key& key :
       kind != nullptr ? kind->options : std::span<const kernels::Key>()) {
    const bool replaced =
        key.name == kernels::kFixedRadius.name || (fixed_radius && key.name == kernels::kCRho.name);
    if (!replaced) keys[std::string(key.name)] = ValueOf(options->values.at(key.name));
  }
  if (resolved.epoch_policy && schedule.triggered()) keys["ridge"] = prior_gram(0, 0);
  if (resolved.is_custom()) {
    for (const auto& [name, value] : policy.options)
      keys["options"][name] = JsonNumber(std::get<double>(value));
  }
  if (schedule.explores()) {
    keys["exploration_std"] = schedule.exploration_std;
    keys["exploration_decay"] = schedule.exploration_decay;
    if (exploration_shape.rows > 0) keys["exploration_shape"] = "equal costs";
  }
  if (warmup.steps > 0) {
    keys["warmup"] = {
        {"steps", warmup.steps},
        {"exploration_std", warmup.exploration_std},
        {"gain", policy.warmup->gain ? JsonRows(CopyOf(warmup.gain)) : Json("nominal")}};
    if (warmup.shape.rows > 0) keys["warmup"]["exploration_shape"] = "equal costs";
  }
  if (safeguard) {
    const auto& [state_norm, steps, gain] = *safeguard;
    keys["safeguard"] = {{"state_norm", state_norm}, {"steps", steps}};
  }
  return keys;
}

std::string Shown(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_structured()) return value.dump();
  if (value.is_object()) {
    std::vector<std::string> pairs;
    for (const auto& item : value.items())
      pairs.push_back(item.key() + " = " + Shown(item.value()));
    return fmt::format("{{{}}}", Joined(pairs, ", "));
  }
  if (!value.front().is_array()) {
    return fmt::format("{} to {}", Shown(value.front()), Shown(value.back()));
  }
  if (value.size() * value.front().size() <= 8) return value.dump();
  return fmt::format("a {}×{} matrix", value.size(), value.front().size());
}

// Where a default radius came from.
std::string_view OriginOf(const std::string& key, const Policy& policy,
                          const ResolvedPolicy& resolved) {
  const bool has_default_ball = !StatedOption(policy, key) && std::isfinite(resolved.rho_max);
  if (key == kernels::kMatrixRadius.name && has_default_ball) return " (sampled)";
  if (key != "rho_max" || !resolved.stable_radius) return "";
  const double sampled = FourDigits(kStableRadiusShare * *resolved.stable_radius);
  return resolved.rho_max > sampled ? " (1.2 ‖θ‖)" : " (sampled)";
}

}  // namespace

Json JsonNumber(double x) { return std::isinf(x) ? Json("inf") : Json(x + 0.0); }

Json JsonList(const Vector& values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(JsonNumber(value));
  return list;
}

Json JsonRows(const Matrix& X) {
  Json rows = Json::array();
  for (const auto& row : X.rowwise()) rows.push_back(JsonList(row.transpose()));
  return rows;
}

std::span<const ResolvedPolicy> OverHorizons(const Plan& plan, std::size_t policy,
                                             std::size_t radius) {
  const std::size_t count = plan.PassesPerCurve();
  return std::span(plan.resolved)
      .subspan((policy * plan.grid.radii.size() + radius) * count, count);
}

Json PolicyKeys(const Plan& plan, std::size_t policy, std::size_t radius) {
  std::vector<Json> each;
  for (const ResolvedPolicy& resolved : OverHorizons(plan, policy, radius)) {
    each.push_back(KeysOf(plan.study.policies[policy], resolved));
  }
  Json keys = each.front();
  for (const auto& item : keys.items()) {
    Json values = Json::array();
    for (Json& one : each) values.push_back(one[item.key()]);
    if (std::count(values.begin(), values.end(), item.value()) < std::ssize(values)) {
      item.value() = values;
    }
  }
  return keys;
}

std::string SettingsLine(const Plan& plan, std::size_t policy, std::size_t radius) {
  const Policy& stated = plan.study.policies[policy];
  const ResolvedPolicy& first = OverHorizons(plan, policy, radius).front();
  std::vector<std::string> parts;
  if (!first.learns() && !stated.gain) {
    const bool was_a_learner = kernels::FindLearnerKind(stated.kind) != nullptr;
    parts.push_back(fmt::format("{}holds {}",
                                was_a_learner ? "has nothing to estimate, so it " : "",
                                plan.study.system.gain ? "system.gain" : "the nominal gain"));
  }
  if (first.step_policy) parts.emplace_back("acts at every step");
  const Json keys = PolicyKeys(plan, policy, radius);
  for (const auto& item : keys.items()) {
    parts.push_back(fmt::format("{} = {}{}", item.key(), Shown(item.value()),
                                OriginOf(item.key(), stated, first)));
  }
  return Joined(parts, ", ");
}

}  // namespace regretta
