#include <optional>

#include "engine/joined.h"
#include "engine/stats/sweeps.h"
#include "engine/store/additions.h"
#include "engine/store/arrays.h"
#include "engine/store/manifest.h"
#include "engine/store/results_file.h"
#include "engine/store/scales.h"
#include "engine/store/version.h"

namespace regretta {
namespace {

using hdf5::Handle;

// The result is also valid netCDF-4. An array that is there already is overwritten in place.
void WriteRootGroup(hid_t file, const Dataset& dataset, std::span<const VariableSpec> variables,
                    std::span<const AttributeSpec> attributes, hdf5::Space space) {
  for (const AttributeSpec& spec : attributes) {
    const std::string name(spec.name);
    if (spec.optional && !dataset.attributes.contains(name)) continue;
    hdf5::WriteAttribute(file, name, dataset.attributes.at(name));
  }

  const hdf5::ArrayWriter writer(file, space);
  hdf5::Scales scales(file);
  const auto write = [&](const std::string& name, const VariableSpec& spec) {
    const bool is_new = !hdf5::HasLink(file, name);
    Handle array = is_new ? writer.Write(name, dataset[name]) : hdf5::OpenObject(file, name);
    if (is_new) hdf5::WriteAttribute(array, kLongName, std::string(spec.meaning));
    if (spec.axes == name) return scales.Define(name, std::move(array));
    is_new ? scales.Attach(name, array, AxesOf(spec)) : hdf5::Overwrite(array, dataset[name]);
    array.Close();
  };
  for (const VariableSpec& spec : variables) {
    if (!spec.optional || dataset.Has(spec.name)) write(std::string(spec.name), spec);
  }
  const std::vector<std::string> swept = SweptVariables(dataset.variables);
  for (const auto& [name, variable] : dataset.variables) {
    if (IsRecorded(name) || IsSweptKey(name)) write(name, dataset.Spec(name));
  }
  if (!swept.empty() && !hdf5::HasAttribute(file, kCoordinates)) {
    hdf5::WriteAttribute(file, kCoordinates, Joined(swept, " "));
  }
  scales.Close();
}

// A generous guess. Room that is reserved and not used costs no memory, while a string that
// outgrows its room is held twice.
std::size_t RoomFor(const ResultsFile& file) {
  std::size_t bytes = file.tallies.size();
  for (const auto& [name, variable] : file.results.variables) {
    bytes += sizeof(double) * std::visit([](auto& list) { return list.size(); }, variable.values);
  }
  return 2 * bytes;
}

// netCDF wants an axis for every array, so each of these is its own.
void WriteTallyGroup(hid_t root, const ResultsFile& file, hdf5::Space space) {
  Handle group = hdf5::HasLink(root, kTallyGroup)
                     ? hdf5::OpenObject(root, kTallyGroup)
                     : Handle(H5Gcreate2(root, kTallyGroup, H5P_DEFAULT,
                                         hdf5::CreationProperties(H5P_GROUP_CREATE), H5P_DEFAULT));
  const hdf5::ArrayWriter writer(group, space);
  hdf5::Scales scales(group);
  scales.Define(kListsName, writer.WriteBytes(kListsName, file.tallies));
  scales.Define(kManifestName,
                writer.WriteBytes(kManifestName, ManifestJson(ManifestOf(file.results))));
  scales.Close();
  group.Close();
}

}  // namespace

std::string ResultsBytes(const ResultsFile& file, std::string earlier) {
  const hdf5::LibraryLock lock;
  const hdf5::Space space = earlier.empty() ? hdf5::Space::kFresh : hdf5::Space::kFreed;
  earlier.reserve(earlier.size() + RoomFor(file));
  hdf5::EditInMemory(earlier, [&](hid_t root) {
    std::optional<Replacement> replacement;
    if (space == hdf5::Space::kFreed) replacement.emplace(root, file.results);
    WriteRootGroup(root, file.results, ResultVariables(), ResultAttributes(), space);
    WriteTallyGroup(root, file, space);
    if (replacement) replacement->Finish();
  });
  return earlier;
}

std::string TraceBytes(const Dataset& trace) {
  const hdf5::LibraryLock lock;
  std::string bytes;
  hdf5::EditInMemory(bytes, [&](hid_t root) {
    hdf5::WriteAttribute(root, "format_version", kFormatVersion);
    WriteRootGroup(root, trace, TraceVariables(), TraceAttributes(), hdf5::Space::kFresh);
  });
  return bytes;
}

}  // namespace regretta
