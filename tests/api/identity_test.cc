// Every key that can change a result changes the study's identity.
#include "engine/describe/identity.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "engine/study/keys.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

// A study as the keys of its tables, such as {"noise.W", "1"}.
using Keys = std::map<std::string, std::string>;

std::string IdentityOf(Keys keys) {
  keys.insert({{"system.A", "0.5"},
               {"system.B", "1"},
               {"system.Q", "1"},
               {"system.R", "1"},
               {"study.horizons", "2"},
               {"policy.kind", "'ce'"}});
  if (!keys.contains("system.parameter.B")) keys.insert({"system.unknown", "'AB'"});
  std::string text;
  for (const auto& [key, value] : keys) {
    if (!value.empty()) text.append(key).append(" = ").append(value).append("\n");
  }
  if (text.find("truth.") == std::string::npos) text += "truth.theta = 0\n";
  Study study = ParseStudy(text, "identity");
  if (study.policies[0].kind == "custom")
    study.policies[0].custom = [](std::uint64_t) { return nullptr; };
  return SettingsJson(MakePlan(study));
}

// Two values of a key, and the other keys that it needs.
struct Change {
  std::string one;
  std::string other;
  Keys beside = {};
};

const Keys kListed{{"system.parameter.B", "1"}};
const Keys kRadius{{"truth.radius", "0.1"}, {"truth.decay", "0"}};
const Keys kChange{{"truth.theta", "0"}, {"truth.change.at", "1"}, {"truth.change.A", "0.4"}};
const Keys kTrigger{{"policy.growth", "'determinant'"}};
const Keys kRange{{"study.horizons", ""}, {"study.horizons.from", "1"}, {"study.horizons.to", "9"}};

const std::map<std::string, Change> kChanges{
    {"system.A", {"0.5", "0.6"}},
    {"system.B", {"1", "2"}},
    {"system.Q", {"1", "2"}},
    {"system.R", {"1", "2"}},
    {"system.x0", {"0", "1"}},
    {"system.gain", {"0.1", "0.2"}},
    {"system.unknown", {"'A'", "'B'"}},
    {"system.rank_tolerance", {"1e-3", "1e-4"}},
    {"system.uncertainty.A", {"0.1", "0.2", {{"system.uncertainty.B", "1"}}}},
    {"system.uncertainty.B", {"0.1", "0.2", {{"system.uncertainty.A", "1"}}}},
    {"system.parameter.std", {"0.1", "0.2", kListed}},
    {"system.parameter.name", {"'a'", "'b'", kListed}},
    {"system.parameter.A", {"1", "2", kListed}},
    {"system.parameter.B", {"1", "2"}},
    {"system.parameter.invisible", {"true", "false", kListed}},
    {"noise.law", {"'uniform'", "'laplace'"}},
    {"noise.W", {"1", "2"}},
    {"noise.degrees", {"5", "6", {{"noise.law", "'student_t'"}}}},
    {"noise.samples", {"[1, 2]", "[1, 3]", {{"noise.law", "'recorded'"}}}},
    {"truth.theta", {"[0, 0.1]", "[0.1, 0]"}},
    {"truth.A", {"0.5", "0.6"}},
    {"truth.B", {"1", "2"}},
    {"truth.draw", {"'prior'", "", {{"system.uncertainty", "0.1"}}}},
    {"truth.change.at", {"1", "2", kChange}},
    {"truth.change.ramp", {"0", "1", kChange}},
    {"truth.change.A", {"0.5", "0.6", kChange}},
    {"truth.change.B", {"1", "2", kChange}},
    {"truth.change.theta",
     {"[0, 0.1]", "[0.1, 0]", {{"truth.theta", "0"}, {"truth.change.at", "1"}}}},
    {"truth.radius", {"0.1", "0.2", kRadius}},
    {"truth.decay", {"0", "0.25", kRadius}},
    {"truth.directions", {"2", "3", kRadius}},
    {"study.horizons", {"2", "3"}},
    {"study.horizons.from", {"1", "2", kRange}},
    {"study.horizons.to", {"4", "8", kRange}},
    {"study.horizons.factor", {"2", "3", kRange}},
    {"study.horizons.step", {"2", "3", kRange}},
    {"study.seed", {"1", "2"}},
    {"study.estimator", {"'plain'", "'reduced'"}},
    {"study.leap_after", {"200", "300"}},
    {"study.keep_trajectories", {"true", "false"}},
    {"policy.kind", {"'ce'", "'dual'"}},
    {"policy.name", {"'a'", "'b'"}},
    {"policy.gain", {"0.1", "0.2", {{"policy.kind", "'fixed'"}}}},
    {"policy.options", {"{a = 1}", "{a = 2}", {{"policy.kind", "'custom'"}}}},
    {"policy.first_epoch", {"1", "2"}},
    {"policy.growth", {"'linear'", "'determinant'"}},
    {"policy.forgetting", {"0.9", "0.99"}},
    {"policy.min_epoch", {"1", "2", kTrigger}},
    {"policy.max_epoch", {"1", "2", kTrigger}},
    {"policy.exploration_std", {"0.1", "0.2"}},
    {"policy.exploration_decay", {"0.1", "0.2", {{"policy.exploration_std", "1"}}}},
    {"policy.rho_max", {"0.1", "0.2"}},
    {"policy.warmup.steps", {"1", "2"}},
    {"policy.warmup.exploration_std", {"1", "2"}},
    {"policy.warmup.gain", {"0.1", "0.2"}},
    {"policy.safeguard.state_norm", {"1", "2", {{"policy.safeguard.steps", "1"}}}},
    {"policy.safeguard.steps", {"1", "2", {{"policy.safeguard.state_norm", "1"}}}},
};

void ExpectAChange(const std::string& key, const Change& change) {
  Keys one = change.beside;
  Keys other = change.beside;
  one[key] = change.one;
  other[key] = change.other;
  EXPECT_TRUE(FirstDifference(IdentityOf(one), IdentityOf(other))) << key;
}

TEST(Identity, ChangesWithEveryKeyOfEveryTable) {
  // A run may be carried on under another title, to another count or precision, or with the floor
  // or other quantiles.
  std::set<std::string> exempt{"title", "study.trajectories", "study.relative_stderr",
                               "study.floor", "study.quantiles"};
  for (const study::Table& table : study::Tables()) exempt.emplace(table.name);
  for (const study::Table& table : study::Tables()) {
    for (const kernels::Key& key : table.keys) {
      const std::string path =
          std::string(table.name) + (table.name.empty() ? "" : ".") + std::string(key.name);
      EXPECT_TRUE(exempt.contains(path) || kChanges.contains(path))
          << path << " needs a row in kChanges.";
    }
  }
  for (const auto& [key, change] : kChanges) ExpectAChange(key, change);
}

TEST(Identity, ChangesWithEveryKeyOfEveryLearner) {
  for (const kernels::LearnerKind& kind : kernels::LearnerKinds()) {
    const Keys beside{{"policy.kind", "'" + std::string(kind.name) + "'"}};
    for (const kernels::Key& key : kind.options) {
      const std::string path = "policy." + std::string(key.name);
      const bool is_flag = key.type == kernels::Key::Type::kFlag;
      ExpectAChange(path, {is_flag ? "true" : "0.25", is_flag ? "false" : "0.5", beside});
      if (!key.word.empty())
        ExpectAChange(path, {"0.25", "'" + std::string(key.word) + "'", beside});
    }
  }
}

}  // namespace
}  // namespace regretta::examples
