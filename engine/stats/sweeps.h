#pragma once

#include <string>
#include <vector>

#include "engine/stats/dataset.h"

namespace regretta {

// The policies first, ..., first + size − 1, which come from one [[policy]] table. A policy that
// sweeps nothing is a sweep of one.
struct Sweep {
  std::string name;
  std::size_t first = 0;
  std::size_t size = 0;
};

[[nodiscard]] inline std::vector<Sweep> SweepsOf(const Dataset& results) {
  const auto& bases =
      results[results.Has("policy_base") ? "policy_base" : "policy"].all<std::string>();
  std::vector<Sweep> sweeps;
  for (std::size_t p = 0; p < bases.size(); ++p) {
    if (p == 0 || bases[p] != bases[p - 1]) sweeps.push_back({bases[p], p, 0});
    ++sweeps.back().size;
  }
  return sweeps;
}

// The names `policy_KEY` in a map from the names of variables.
[[nodiscard]] std::vector<std::string> SweptVariables(const auto& variables) {
  std::vector<std::string> names;
  for (const auto& [name, variable] : variables) {
    if (IsSweptKey(name)) names.push_back(name);
  }
  return names;
}

}  // namespace regretta
