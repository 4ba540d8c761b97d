#include "engine/api/resume.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/describe/identity.h"

namespace regretta {
namespace {

// --force is advised only where the file is known not to hold what the user asks for.
enum class Advice : bool { kAnotherOutput, kOrForce };

InputError Refusal(std::string_view cause, Advice advice = Advice::kAnotherOutput) {
  return InputError(fmt::format(
      "{} It is left as it is: choose another output{}.", cause,
      advice == Advice::kOrForce ? ", or replace it with --force (force=True in Python)" : ""));
}

bool IsCustom(const Policy& policy) { return policy.kind == "custom"; }

EarlierRun ReadOrRefuse(const std::filesystem::path& path) {
  try {
    ResultsFile file = ReadResultsFile(path);
    Checkpoint checkpoint = CheckpointOf(file, path.string());
    return {std::move(file.results), std::move(checkpoint)};
  } catch (const NotHdf5Error& error) {
    throw Refusal(error.what(), Advice::kOrForce);
  } catch (const InputError& error) {
    throw Refusal(error.what());
  }
}

// The parameters that format 1 listed for `unknown`: one for each entry, row by row.
nlohmann::json EntriesAsParameters(const nlohmann::json& system) {
  using nlohmann::json;
  json parameters = json::array();
  for (const char letter : system.at("unknown").get<std::string>()) {
    const std::string key(1, letter);
    for (std::size_t i = 0; i < system.at(key).size(); ++i) {
      for (std::size_t j = 0; j < system.at(key).at(i).size(); ++j) {
        json& parameter =
            parameters.emplace_back(json{{"name", fmt::format("{}[{},{}]", key, i + 1, j + 1)},
                                         {"A", json::array()},
                                         {"B", json::array()}});
        parameter[key].push_back(json::array({i, j, 1.0}));
      }
    }
  }
  return parameters;
}

// The same settings as format 1 wrote them.
std::string InFormat1(const std::string& settings) {
  auto json = nlohmann::json::parse(settings);
  if (auto& system = json["system"]; system.contains("unknown")) {
    system["parameter"] = EntriesAsParameters(system);
    system.erase("unknown");
  }
  for (auto& policy : json["policy"]) {
    for (auto& keys : policy["by_radius"]) {
      if (keys.contains("ridge") && keys["ridge"] == "by the radius") keys["ridge"] = "dim M/ρ²";
    }
  }
  return json.dump();
}

void RequireSameStudyInFormat1(const Study& study, const RunOptions& options,
                               const std::string& stored, const std::string& settings) {
  const std::string name = options.output.string();
  // Merged shards of format 1 keep the old form of the settings, and a run that was saved again has
  // the new one.
  const auto difference = FirstDifference(stored, InFormat1(settings));
  if (difference && FirstDifference(stored, settings)) {
    throw Refusal(
        fmt::format("{}: the file dates from format 1, and its study differs in {}. Some defaults "
                    "have changed since then, as CHANGELOG.md lists. regretta summary still shows "
                    "its results.",
                    name, *difference));
  }
  if (std::ranges::any_of(study.policies, IsCustom)) {
    throw Refusal(
        fmt::format("{}: the file dates from format 1, which cannot show whether the code of its "
                    "custom policy has changed.",
                    name));
  }
}

void RequireSameBehaviour(const Study& study, const RunOptions& options, const Checkpoint& earlier,
                          const Checkpoint& fresh) {
  const std::vector<std::size_t> changed = ChangedPolicies(earlier, fresh);
  if (changed.empty()) return;
  const Policy& policy = study.policies[changed.front()];
  const bool custom = IsCustom(policy);
  throw Refusal(
      fmt::format("{}: the policy \"{}\" no longer behaves as it did when this file was written, "
                  "so its code has changed{}.",
                  options.output.string(), policy.name,
                  custom ? ", or it draws random numbers that its seed does not fix" : ""),
      custom ? Advice::kOrForce : Advice::kAnotherOutput);
}

}  // namespace

EarlierRun ReadEarlierRun(const Study& study, const RunOptions& options,
                          const std::string& settings, const Checkpoint& fresh) {
  const std::string name = options.output.string();
  EarlierRun earlier = ReadOrRefuse(options.output);
  const std::string& stored = earlier.results.Get("settings");
  if (earlier.checkpoint.probe.empty()) {
    RequireSameStudyInFormat1(study, options, stored, settings);
  } else if (const auto difference = FirstDifference(stored, settings)) {
    throw Refusal(
        fmt::format("{}: the file holds another study, which differs in {}.", name, *difference),
        Advice::kOrForce);
  } else {
    RequireSameBehaviour(study, options, earlier.checkpoint, fresh);
  }
  if (earlier.checkpoint.shard != options.shard) {
    throw Refusal(fmt::format("{}: the file holds shard {} of this study, not {}/{}.", name,
                              earlier.results.Get("shard"), options.shard.index,
                              options.shard.count));
  }
  return earlier;
}

void RequireExtendable(const RunOptions& options, const Checkpoint& earlier,
                       const PlanFacts& facts) {
  if (!earlier.probe.empty() && SamePasses(earlier.facts, facts)) return;
  throw Refusal(
      fmt::format("{}: the file cannot be extended, because {}. It can still be read and merged, "
                  "and the version of Regretta that began it can extend it.",
                  options.output.string(),
                  earlier.probe.empty()
                      ? "it dates from format 1, which does not record how its policies behaved"
                      : "this version simulates the study in another way"));
}

}  // namespace regretta
