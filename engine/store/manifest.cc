#include "engine/store/manifest.h"

#include "engine/store/arrays.h"

namespace regretta {
namespace {

std::vector<std::string> TextsOf(const Dataset::Attribute& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? std::vector{*text} : std::vector<std::string>();
}

std::vector<std::string> TextsOf(const Variable::Values& values) {
  const auto* texts = std::get_if<std::vector<std::string>>(&values);
  return texts != nullptr ? *texts : std::vector<std::string>();
}

Manifest ManifestOfFormat1(hid_t file) {
  Manifest manifest{.attributes = {}, .variables = {}, .tallies = {"whole", "tail"}};
  for (const AttributeSpec& spec : ResultAttributes()) {
    const std::string name(spec.name);
    if (spec.optional) continue;  // those all came later
    manifest.attributes[name] = TextsOf(hdf5::ReadAttribute(file, name, spec.type));
  }
  for (const VariableSpec& spec : ResultVariables()) {
    const std::string name(spec.name);
    if (!hdf5::HasLink(file, name)) continue;
    auto& texts = manifest.variables[name];
    if (spec.type == ValueType::kText)
      texts = TextsOf(hdf5::ReadArray(hdf5::OpenObject(file, name), spec.type));
  }
  return manifest;
}

}  // namespace

Manifest ManifestOf(const Dataset& results) {
  Manifest manifest{.attributes = {}, .variables = {}, .tallies = {kListsName}};
  for (const auto& [name, value] : results.attributes) manifest.attributes[name] = TextsOf(value);
  for (const auto& [name, variable] : results.variables) {
    manifest.variables[name] = TextsOf(variable.values);
  }
  return manifest;
}

Manifest ReadManifest(hid_t file) {
  if (hdf5::ReadInteger(file, "format_version") == 1) return ManifestOfFormat1(file);
  return ParseManifest(hdf5::ReadBytes(hdf5::OpenObject(file, TallyPath(kManifestName))));
}

}  // namespace regretta
