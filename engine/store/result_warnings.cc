#include "engine/store/result_warnings.h"

#include <nlohmann/json.hpp>
#include <optional>

#include "engine/stats/warnings.h"

namespace regretta {

std::vector<std::string> ResultWarnings(const Dataset& results) {
  using nlohmann::json;
  // The settings hold every matrix, so they are parsed only if a warning needs them. In format 1
  // they have no checksum, and may be damaged.
  std::optional<json> settings;
  return ResultWarnings(results, [&](std::size_t policy, std::size_t radius) {
    if (!settings)
      settings.emplace(json::parse(results.Get("settings"), nullptr, /*allow_exceptions=*/false));
    const auto value_of = [&](const char* key) {
      const auto place = json::json_pointer("/policy") / policy / "by_radius" / radius / key;
      return settings->contains(place) ? settings->at(place) : json();
    };
    const json rho_max = value_of("rho_max");
    return PolicyFacts{.triggered = value_of("growth") == "determinant",
                       .has_safeguard = value_of("safeguard").is_object(),
                       .has_rho_max = !rho_max.is_null() && rho_max != "inf"};
  });
}

}  // namespace regretta
