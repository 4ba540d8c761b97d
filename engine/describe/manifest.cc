#include "engine/describe/manifest.h"

#include <nlohmann/json.hpp>

namespace regretta {

std::string ManifestJson(const Manifest& manifest) {
  nlohmann::ordered_json json;
  json["attributes"] = manifest.attributes;
  json["variables"] = manifest.variables;
  json["tallies"] = manifest.tallies;
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

Manifest ParseManifest(const std::string& text) {
  const auto json = nlohmann::ordered_json::parse(text);
  Manifest manifest;
  json.at("attributes").get_to(manifest.attributes);
  json.at("variables").get_to(manifest.variables);
  json.at("tallies").get_to(manifest.tallies);
  return manifest;
}

}  // namespace regretta
