#include "engine/api/result_warnings.h"

#include "engine/api/policy_settings.h"
#include "engine/stats/warnings.h"

namespace regretta {

std::vector<std::string> ResultWarnings(const Dataset& results) {
  // Format 1 has no checksum of its text, so the settings may be damaged.
  const Json settings = Json::parse(results.Get("settings"), nullptr, /*allow_exceptions=*/false);
  std::vector<PolicyFacts> policies;
  for (std::size_t p = 0; p < results.Size("policy"); ++p) {
    for (std::size_t r = 0; r < results.Size("radius"); ++r) {
      const auto value_of = [&](const char* key) {
        const auto place = Json::json_pointer("/policy") / p / "by_radius" / r / key;
        return settings.contains(place) ? settings.at(place) : Json();
      };
      const Json rho_max = value_of("rho_max");
      policies.push_back({.triggered = value_of("growth") == "determinant",
                          .has_safeguard = value_of("safeguard").is_object(),
                          .has_rho_max = !rho_max.is_null() && rho_max != "inf"});
    }
  }
  return ResultWarnings(results, policies);
}

}  // namespace regretta
