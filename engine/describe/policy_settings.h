// A resolved policy as the keys of a study file that would give it.
#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>

#include "engine/plan/plan.h"

namespace regretta {

using Json = nlohmann::ordered_json;

// JSON has no infinity, and −0 is the same setting as 0.
[[nodiscard]] Json JsonNumber(double x);
[[nodiscard]] Json JsonList(const Vector& values);
[[nodiscard]] Json JsonRows(const Matrix& X);

// The policy at one radius: once for each horizon if the truth shrinks with T, and otherwise once.
[[nodiscard]] std::span<const ResolvedPolicy> OverHorizons(const Plan& plan, std::size_t policy,
                                                           std::size_t radius);

// At one radius. A key whose value changes with the horizon gets a list of them.
[[nodiscard]] Json PolicyKeys(const Plan& plan, std::size_t policy, std::size_t radius);

// The same for people, as in "first_epoch = 32, growth = 2, rho_max = 0.414 (sampled)".
[[nodiscard]] std::string SettingsLine(const Plan& plan, std::size_t policy, std::size_t radius);

}  // namespace regretta
