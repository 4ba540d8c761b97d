#include <utility>

#include "engine/study/tables.h"

namespace regretta::study {
namespace {

// A custom policy has its options in a table. A learner's options are its keys that have no field.
void ReadOptions(const Entry& table, const Kind& kind, Policy& policy) {
  const bool custom = kind.name == "custom";
  const Entry options = custom ? table["options"] : table;
  if (options.stated() && !options.is_table()) options.ReportExpected("a table of numbers");
  for (const std::string_view key : options.StatedKeys()) {
    const bool own = kind.learner != nullptr && FindNamed(kind.own, key) != nullptr;
    if (custom || (own && !StatedOption(policy, key))) policy.options.emplace(key, 0.0);
  }
  for (auto& [key, value] : policy.options) {
    if (!custom && !FindNamed(kind.own, key)) options[key].Report("is not an option of its kind.");
    options[key].Read(value);
  }
}

// The kinds' own keys that have a field in Policy, and hold a plain number or a flag.
void EachOptionField(auto& policy, auto use) {
  use("c_rho", policy.c_rho);
  use("matrix_radius", policy.matrix_radius);
  use("ridge", policy.ridge);
  use("pool", policy.pool);
  use("scale", policy.scale);
}

void ReadKeys(const Entry& table, Policy& policy, const Sizes& sizes, Law law) {
  const auto present = [&]<class T>(std::string_view key, std::optional<T>& field) {
    if (table[key].stated()) field = T();
    return field && table.CheckKey(key);
  };
  const auto read = [&](std::string_view key, auto& field) {
    if (present(key, field)) table[key].Read(field);
  };
  read("first_epoch", policy.first_epoch);
  read("growth", policy.growth);
  read("min_epoch", policy.min_epoch);
  read("max_epoch", policy.max_epoch);
  read("forgetting", policy.forgetting);
  read("exploration_std", policy.exploration_std);
  read("exploration_decay", policy.exploration_decay);
  read("rho_max", policy.rho_max);
  read("fixed_radius", policy.fixed_radius);
  EachOptionField(policy, read);
  if (present("gain", policy.gain)) ReadMatrix(table["gain"], policy.gain, sizes.gain());
  if (!policy.gain && policy.kind == "fixed") table["gain"].ReportMissing();
  if (const Entry warmup = table["warmup"]; present("warmup", policy.warmup)) {
    if (law == Law::kRecorded) warmup.ReportConflict("recorded noise, which starts at t = 0");
    warmup.CheckKeys();
    warmup["steps"].Read(policy.warmup->steps);
    warmup["exploration_std"].Read(policy.warmup->exploration_std);
    ReadMatrix(warmup["gain"], policy.warmup->gain, sizes.gain());
  }
  if (const Entry safeguard = table["safeguard"]; present("safeguard", policy.safeguard)) {
    safeguard.CheckKeys({"state_norm", "steps"});
    safeguard["state_norm"].Read(policy.safeguard->state_norm);
    safeguard["steps"].Read(policy.safeguard->steps);
  }
}

// Refuses the keys that do not fit the way in which the policy's epochs end.
void CheckEpochs(const Entry& table, const Kind& kind, const Policy& policy) {
  if (!table["growth"].valid()) return;
  const auto refuse = [&](std::string_view key, const auto& field, std::string_view other) {
    if (field) table[key].ReportConflict(other);
  };
  const kernels::LearnerKind* learner = kind.learner;
  const auto option = [&](std::string_view key) {
    return learner != nullptr && table[key].valid() ? StatedOption(policy, key) : std::nullopt;
  };
  const bool needs_timetable = learner != nullptr && learner->needs_timetable;
  const bool kind_is_triggered = learner != nullptr && learner->growth == learner->kOnTrigger;
  const bool bounds_its_trigger = !needs_timetable && (policy.min_epoch || policy.max_epoch);
  const bool triggered = policy.growth ? std::holds_alternative<Policy::Determinant>(*policy.growth)
                                       : kind_is_triggered || bounds_its_trigger;
  if (policy.step_policy) {
    constexpr std::string_view kStepPolicy = "a step policy, which has no epochs";
    refuse("first_epoch", policy.first_epoch, kStepPolicy);
    refuse("growth", policy.growth, kStepPolicy);
    refuse("min_epoch", policy.min_epoch, kStepPolicy);
    refuse("max_epoch", policy.max_epoch, kStepPolicy);
    refuse("ridge", policy.ridge, kStepPolicy);
    refuse("forgetting", policy.forgetting, kStepPolicy);
    refuse("safeguard", policy.safeguard, "a step policy, which chooses every input itself");
  } else if (!triggered) {
    refuse("min_epoch", policy.min_epoch, R"(a timetable. It needs growth = "determinant")");
    refuse("max_epoch", policy.max_epoch, R"(a timetable. It needs growth = "determinant")");
    constexpr std::string_view kOfTrigger =
        "a timetable. It belongs to the trigger, and your policy's own numbers go in options";
    refuse("ridge", policy.ridge && learner == nullptr, kOfTrigger);
    refuse("forgetting", policy.forgetting && learner == nullptr, kOfTrigger);
    refuse("forgetting", policy.forgetting && option("pool") == OptionValue(false),
           "a learner that uses its last epoch alone");
  } else if (needs_timetable) {
    table["growth"].Report(R"(cannot be "determinant": this kind needs epochs of known lengths.)");
  } else {
    refuse("first_epoch", policy.first_epoch, "the determinant trigger. Set min_epoch instead");
    const bool crossed = policy.max_epoch && policy.max_epoch < policy.min_epoch;
    refuse("max_epoch", crossed, "a larger min_epoch");
  }
  if (!option("fixed_radius")) return;
  refuse("first_epoch", policy.first_epoch, "fixed_radius, which sets it");
  refuse("c_rho", option("c_rho"), "fixed_radius, which replaces it");
  refuse("rho_max", policy.rho_max, "fixed_radius, which replaces it");
}

// Refuses a policy that lacks its code, or that needs more than the learners know.
void CheckNeeds(const Entry& table, const Kind& kind, const Policy& policy, const System& system,
                bool needs_code) {
  using enum kernels::LearnerKind::Needs;
  const auto needs = kind.learner != nullptr ? kind.learner->needs : kNothing;
  const int factories = !!policy.custom + !!policy.epoch_policy + !!policy.step_policy;
  if (kind.name != "custom" && factories > 0) {
    table["kind"].Report(R"(must be "custom" for a policy with its own code.)");
  } else if (kind.name == "custom" && (factories > 1 || (factories == 0 && needs_code))) {
    table["custom"].Report(
        "must hold the policy's code, which a file cannot. In Python, set it to an EpochPolicy or "
        "StepPolicy class. In C++, set just one of Policy::epoch_policy, step_policy and custom.");
  } else if (needs == kModel && !system.has_model) {
    table["kind"].Report("learns the offset from a model. It needs system.A and system.B.");
  } else if (needs == kAllEntriesUnknown && system.family.unknown != Unknown::kAB) {
    table["kind"].Report(R"(estimates every entry of A and B. It needs system.unknown = "AB".)");
  }
}

// A numeric key that holds a list. The results have its values in the variable policy_NAME.
struct SweptKey {
  Entry list;
  std::string name;  // "ridge", "warmup_steps", "options_tau"
};

// The sweeps in a table and in the tables inside it, in the order of the file.
void FindSweeps(const Entry& table, const std::string& prefix, std::vector<SweptKey>& sweeps) {
  for (const std::string_view key : table.StatedKeys()) {
    const Entry entry = table[key];
    const std::string name = prefix + std::string(key);
    if (entry.is_table()) FindSweeps(entry, name + "_", sweeps);
    if (!entry.is_list() || entry.key().range.text.empty()) continue;
    if (entry.size() == 0) entry.Report("is empty.");
    for (std::set<double> seen; const toml::node& node : entry.list()) {
      const double value = NumberIn(node).value_or(NAN);
      if (std::isnan(value)) entry.Report("is a list to sweep, so it must hold only numbers.");
      if (entry.valid() && !seen.insert(value).second) entry.Report("repeats the value {}.", value);
    }
    if (ContainsAny(name, {"/", " "})) entry.Report("needs a name with no space or / to be swept.");
    if (entry.valid()) sweeps.push_back({entry, name});
  }
}

// Selects the values at one of the `points` of the product, in which the last key varies fastest.
void SelectPoint(const std::vector<SweptKey>& sweeps, int point, int points, Policy& policy) {
  for (const auto& [list, name] : sweeps) {
    points /= static_cast<int>(list.size());
    const std::size_t index = point / points % list.size();
    list.Select(index);
    policy.swept.emplace_back(name, list.Element(index).number());
  }
}

void ReadName(const Entry& table, Policy& policy, std::set<std::string>& taken) {
  table["name"].Read(policy.name);
  if (policy.name.empty()) policy.name = policy.kind;
  if (policy.swept.empty() || policy.base_name.empty()) policy.base_name = policy.name;
  std::string values;
  for (const auto& [key, value] : policy.swept) values += fmt::format(", {}={}", key, value);
  if (table.stated() && !values.empty()) policy.name += " (" + values.substr(2) + ")";
  table["name"].CheckUnique(policy.name, taken);
}

const Kind* ReadKind(Entry& table, std::string& name) {
  if (const auto choice = table["kind"].Choice()) name = Kinds()[*choice].name;
  const Kind* kind = FindNamed(Kinds(), name);
  table.SetKind(kind);
  table.CheckKeys({"kind"});
  if (kind == nullptr) table["kind"].Report("must be {}.", Alternatives(NamesOf(Kinds()), ""));
  return kind;
}

}  // namespace

void ReadPolicies(const Entry& tables, Study& study, const Sizes& sizes, bool needs_code) {
  std::vector<Policy> given = std::exchange(study.policies, {});
  if (!tables.CheckLength(std::max(tables.size(), given.size()), kMaxPolicies)) return;
  if (tables.stated()) given.resize(tables.size());
  if (given.empty()) {
    for (const char* kind : {"dual", "nominal"}) given.emplace_back().kind = kind;
  }
  std::set<std::string> names;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (tables.stated()) given[i].table = i;
    Entry table = tables.Element(given[i].table.value_or(i));
    const Kind* kind = ReadKind(table, given[i].kind);
    if (kind == nullptr) continue;
    if (sizes.parameters.count) CheckNeeds(table, *kind, given[i], study.system, needs_code);
    std::vector<SweptKey> sweeps;
    FindSweeps(table, "", sweeps);
    double points = 1;
    for (const SweptKey& sweep : sweeps) points *= static_cast<double>(sweep.list.size());
    if (points + static_cast<double>(study.policies.size()) > kMaxPolicies) {
      table.Report("makes {} policies, but a study may have {} in all.", points, kMaxPolicies);
      return;
    }
    for (int point = 0; point < points; ++point) {
      Policy& policy = study.policies.emplace_back(given[i]);
      SelectPoint(sweeps, point, static_cast<int>(points), policy);
      ReadName(table, policy, names);
      ReadKeys(table, policy, sizes, study.noise.law);
      ReadOptions(table, *kind, policy);
      CheckEpochs(table, *kind, policy);
    }
  }
}

}  // namespace regretta::study

std::optional<regretta::OptionValue> regretta::StatedOption(const Policy& policy,
                                                            std::string_view name) {
  if (policy.options.contains(name)) return policy.options.find(name)->second;
  std::optional<OptionValue> value;
  study::EachOptionField(policy, [&](std::string_view key, const auto& field) {
    if (key == name) value = field;
  });
  if (name != "fixed_radius" || !policy.fixed_radius) return value;
  if (const auto* radius = std::get_if<double>(&*policy.fixed_radius)) return *radius;
  return "truth";
}
