#include <fmt/format.h>

#include <fstream>

#include "engine/input_error.h"
#include "engine/stats/format1.h"
#include "engine/stats/serial.h"
#include "engine/store/arrays.h"
#include "engine/store/manifest.h"
#include "engine/store/results_file.h"
#include "engine/store/version.h"

namespace regretta {
namespace {

namespace fs = std::filesystem;

void RequireHdf5(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    throw InputError(
        fmt::format("{}: {}.", path.string(), error ? error.message() : "this is not a file"));
  }
  if (!std::ifstream(path)) {
    throw InputError(fmt::format("{}: the file cannot be read.", path.string()));
  }
  if (H5Fis_hdf5(path.c_str()) <= 0) {
    throw NotHdf5Error(
        fmt::format("{}: this is not a results file, as it is not HDF5.", path.string()));
  }
}

void RequireResults(const fs::path& path, hid_t file) {
  const bool has_format = hdf5::HasAttribute(file, "format_version");
  if (has_format && !hdf5::HasLink(file, kTallyGroup) && hdf5::HasLink(file, "time")) {
    throw InputError(
        fmt::format("{}: this is a trace file, which holds one trajectory and not the results of a "
                    "run. regretta-plot draws it.",
                    path.string()));
  }
  if (!has_format || !hdf5::HasAttribute(file, "program_version")) {
    throw InputError(fmt::format("{}: this HDF5 file was not written by Regretta.", path.string()));
  }
  if (const std::int64_t format = FormatOf(file); format > kFormatVersion) {
    throw InputError(
        fmt::format("{}: the file has format {}, which is newer than this program's {}. Upgrade "
                    "Regretta to read it.",
                    path.string(), format, kFormatVersion));
  }
  if (!hdf5::HasLink(file, kTallyGroup)) {
    throw InputError(fmt::format(
        "{}: the file has no group \"{}\", so it is a copy that a tool such as xarray wrote. "
        "xarray opens it, but Regretta needs the original. To keep results from Python, give "
        "regretta.run a file to write.",
        path.string(), kTallyGroup));
  }
}

const std::vector<std::string>* Listed(const Manifest::Texts& listed, const auto& spec) {
  const auto found = listed.find(spec.name);
  if (found != listed.end()) return &found->second;
  if (!spec.optional) throw std::out_of_range(fmt::format("{} is missing", spec.name));
  return nullptr;
}

Dataset ReadRootGroup(hid_t file, const Manifest& manifest) {
  Dataset results;
  for (const AttributeSpec& spec : ResultAttributes()) {
    const std::string name(spec.name);
    const auto* texts = Listed(manifest.attributes, spec);
    if (texts == nullptr) continue;
    results.attributes[name] =
        spec.type == ValueType::kText ? texts->at(0) : hdf5::ReadAttribute(file, name, spec.type);
  }
  for (const VariableSpec& spec : ResultVariables()) {
    const std::string name(spec.name);
    const auto* texts = Listed(manifest.variables, spec);
    if (texts == nullptr) continue;
    results.Set(name,
                spec.type == ValueType::kText ? *texts : hdf5::ReadArray(file, name, spec.type));
  }
  for (const auto& [name, texts] : manifest.variables) {
    if ((IsSweptKey(name) || IsRecorded(name)) && texts.empty()) {
      results.Set(name, hdf5::ReadArray(file, name, ValueType::kReal));
    }
  }
  return results;
}

// Formats 1 and 2 had one progress for all policies, in attributes. No run builds on them, so it
// serves only to check that shards fit together.
std::vector<double> EarlierProgress(hid_t group, std::size_t policies) {
  const auto read = [&](const char* name) {
    return static_cast<double>(
        std::get<std::int64_t>(hdf5::ReadAttribute(group, name, ValueType::kInteger)));
  };
  std::vector<double> numbers{read("shard_index"), read("shard_count")};
  const std::array each{read("lead_blocks"), read("block_size"), 0.0, 0.0, read("reached")};
  for (std::size_t p = 0; p < policies; ++p)
    numbers.insert(numbers.end(), each.begin(), each.end());
  return numbers;
}

ResultsFile ReadContents(hid_t root) {
  const Manifest manifest = ReadManifest(root);
  Dataset results = ReadRootGroup(root, manifest);
  const hdf5::Handle group(H5Gopen2(root, kTallyGroup, H5P_DEFAULT));
  if (FormatOf(root) >= 3) return {std::move(results), hdf5::ReadBytes(group, kListsName)};

  NamedLists lists;
  for (const std::string& name : manifest.tallies) {
    lists[name] = serial::Packed(
        std::get<std::vector<double>>(hdf5::ReadArray(group, name, ValueType::kReal)));
  }
  if (FormatOf(root) == 1) lists = ListsOfFormat1(results, lists.at("whole"), lists.at("tail"));
  lists[kProgressName] = serial::Packed(EarlierProgress(group, results.Size("policy")));
  return {std::move(results), BytesOf(lists)};
}

}  // namespace

void SkipHdf5Cleanup() { H5dont_atexit(); }

ResultsFile ReadResultsFile(const fs::path& path) {
  const hdf5::LibraryLock lock;
  RequireHdf5(path);
  try {
    const hdf5::Handle file = hdf5::OpenFile(path);
    RequireResults(path, file);
    return ReadContents(file);
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw InputError(fmt::format("{}: there is not enough memory to read it.", path.string()));
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("{}: the file is truncated or damaged ({}).", path.string(), error.what()));
  }
}

}  // namespace regretta
