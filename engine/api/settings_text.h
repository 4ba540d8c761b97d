// A plan's resolved settings as text, for people and as the study's identity.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/plan/plan.h"

namespace regretta {

// Everything that the results depend on, but for the count. Two studies are the same if this is.
[[nodiscard]] std::string SettingsJson(const Plan& plan);

// The first setting that differs between two such texts, as in "seed (1 against 9)".
[[nodiscard]] std::optional<std::string> FirstDifference(const std::string& stored,
                                                         const std::string& asked);

// One line, such as "first_epoch = 32, growth = 2, rho_max = 0.414 (sampled)", for the courses of
// one policy and radius.
[[nodiscard]] std::string SettingsLine(const Policy& policy, std::span<const Course> courses);

// FNV-1a.
[[nodiscard]] std::uint64_t Digest(std::string_view bytes);

}  // namespace regretta
