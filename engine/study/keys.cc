#include "engine/study/keys.h"

#include <fmt/format.h>

#include <array>

#include "engine/study/mistakes.h"
#include "engine/study/policy_keys.h"

namespace regretta::study {
namespace {

constexpr auto kKeys = std::to_array<Key>({
    {"", "title", "a label for the results", "none"},
    {"", "system", "the [system] table, with the nominal plant and its costs"},
    {"", "noise", "the [noise] table, with the law of w", "Gaussian, W = I"},
    {"", "truth", "the [truth] table, with the true plants"},
    {"", "study", "the [study] table, with the horizons and the number of trajectories"},
    {"", "policy", "a [[policy]] table for each policy to run"},

    {"system", "A", "the nominal state matrix in x(t+1) = A x(t) + B u(t) + w"},
    {"system", "B", "the nominal input matrix"},
    {"system", "Q", "the cost of the state, positive semidefinite"},
    {"system", "R", "the cost of the input, positive definite"},
    {"system", "x0", "the initial state", "0"},
    {"system", "parameter", "a [[system.parameter]] table for each entry of θ"},
    {"system", "unknown", R"("A", "B" or "AB": instead, a parameter for each entry, row by row)"},
    {"system", "rank_tolerance", "the threshold that settles a borderline regime", "1e-8"},

    {"system.parameter", "name", "a label", "theta1, theta2, ..."},
    {"system.parameter", "A", "the change in A for a unit of the parameter", "0"},
    {"system.parameter", "B", "the change in B for a unit of the parameter", "0"},
    {"system.parameter", "invisible", "true sets A = B K0 exactly", "false"},

    {"noise", "law", "one of the laws below", R"("gaussian")"},
    {"noise", "W", "the covariance of w, positive definite", "1"},
    {"noise", "degrees", "the degrees of freedom of Student's t, above 2"},
    {"noise", "samples", "the recorded noise, a row for each step"},

    {"truth", "radius", "one r or a list, in θ = r T^(−decay) direction/‖direction‖"},
    {"truth", "decay", "0 for fixed plants, 0.25 for the paper's shrinking ones"},
    {"truth", "directions", R"(rows, a count, "visible", "invisible" or "harmful")",
     "the axes and a few mixtures"},
    {"truth", "theta", "one fixed plant, in place of the three keys above"},

    {"study", "horizons", "a horizon T, a list of them, or a range { from, to, factor }"},
    {"study", "trajectories", "the number of trajectories in each cell",
     "10000; no limit beside relative_stderr"},
    {"study", "seed", "the seed of all random streams", "1"},
    {"study", "relative_stderr", "stop once every Bellman loss is this precise", "never"},
    {"study", "estimator", R"("plain", or "reduced" for less variance)", R"("plain")"},
    {"study", "leap_after", "draw epochs of this many steps from their limit law", "never"},
    {"study", "keep_trajectories", "true also stores each trajectory's loss", "false"},

    {"study.horizons", "from", "the first horizon"},
    {"study.horizons", "to", "the bound on the last horizon"},
    {"study.horizons", "factor", "the ratio of each horizon to the one before", "2"},

    {"policy", "kind", "one of the kinds below"},
    {"policy", "name", "a label", "the kind"},

    {"policy.warmup", "steps", "the length of the warm-up", "100"},
    {"policy.warmup", "exploration_std", "the standard deviation of its input noise",
     "√(0.2 J/tr S)"},
    {"policy.warmup", "gain", "the gain that it holds", "K0"},
});

}  // namespace

std::span<const Key> Keys() { return kKeys; }

Words KeysOf(std::string_view table) {
  Words names;
  for (const Key& key : kKeys) {
    if (key.table == table) names.push_back(key.name);
  }
  if (table == "policy") {
    for (const PolicyKey& key : PolicyKeys()) names.push_back(key.name);
  }
  return names;
}

std::string Heading(std::string_view table) {
  if (table.empty()) return "a study file";
  const bool repeats = table == "policy" || table == "system.parameter";
  return repeats ? fmt::format("[[{}]]", table) : fmt::format("[{}]", table);
}

std::string Missing(std::string_view path) {
  for (const Key& key : kKeys) {
    if (ChildOf(key.table, key.name) == path) {
      return fmt::format("is missing. Add {}.", key.meaning);
    }
  }
  return "is missing.";
}

}  // namespace regretta::study
