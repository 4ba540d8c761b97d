// What makes two studies, or two policies, the same: every resolved setting, as JSON.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/plan/plan.h"

namespace regretta {

// Everything that the results depend on, except the number of trajectories.
[[nodiscard]] std::string SettingsJson(const Plan& plan);

// That text in parts. A policy's results depend on `study` and on its own entry alone.
struct Identity {
  std::string study;
  std::map<std::string, std::string> policies;  // by name
};
[[nodiscard]] Identity IdentityOf(const std::string& settings);

// Why the results of one policy cannot serve for the other of that name, in words that go on from
// "the policy NAME". Nothing if they can.
[[nodiscard]] std::optional<std::string> PolicyChange(const Identity& stored, const Identity& asked,
                                                      const std::string& name);

// The first setting that differs between two such texts, as in "seed (1 against 9)".
[[nodiscard]] std::optional<std::string> FirstDifference(const std::string& stored,
                                                         const std::string& asked);

// A hash that is the same on every build, and takes a word at a time: a recording may be gigabytes.
[[nodiscard]] std::uint64_t Digest(std::string_view bytes);

}  // namespace regretta
