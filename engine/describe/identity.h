// What makes two studies the same: every resolved setting, as JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/plan/plan.h"

namespace regretta {

// Everything that the results depend on, except the number of trajectories. Two studies are the
// same if this is.
[[nodiscard]] std::string SettingsJson(const Plan& plan);

// The first setting that differs between two such texts, as in "seed (1 against 9)".
[[nodiscard]] std::optional<std::string> FirstDifference(const std::string& stored,
                                                         const std::string& asked);

// FNV-1a.
[[nodiscard]] std::uint64_t Digest(std::string_view bytes);

}  // namespace regretta
