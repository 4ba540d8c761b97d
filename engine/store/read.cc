#include <fmt/format.h>

#include <fstream>

#include "engine/input_error.h"
#include "engine/stats/format1.h"
#include "engine/stats/serial.h"
#include "engine/store/additions.h"
#include "engine/store/arrays.h"
#include "engine/store/manifest.h"
#include "engine/store/results_file.h"
#include "engine/store/version.h"

namespace regretta {
namespace {

namespace fs = std::filesystem;

hdf5::Handle OpenHdf5(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) {
    throw InputError(
        fmt::format("{}: {}.", path.string(), error ? error.message() : "this is not a file"));
  }
  try {
    return hdf5::OpenFile(path);
  } catch (const std::runtime_error&) {
    if (!std::ifstream(path)) {
      throw InputError(fmt::format("{}: the file cannot be read.", path.string()));
    }
    if (H5Fis_hdf5(path.c_str()) <= 0) {
      throw NotHdf5Error(
          fmt::format("{}: this is not a results file, as it is not HDF5.", path.string()));
    }
    throw;
  }
}

// Returns the format of the results.
std::int64_t RequireResults(const fs::path& path, hid_t file) {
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
  const std::int64_t format = hdf5::ReadInteger(file, "format_version");
  if (format > kFormatVersion) {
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
  return format;
}

const std::vector<std::string>* Listed(const Manifest::Texts& listed, const auto& spec) {
  const auto found = listed.find(spec.name);
  if (found != listed.end()) return &found->second;
  if (!spec.optional) throw std::out_of_range(fmt::format("{} is missing", spec.name));
  return nullptr;
}

// If `untouched` is given, it gets the names of the arrays that have no attribute of a user's.
Dataset ReadRootGroup(hid_t file, const Manifest& manifest, std::set<std::string>* untouched) {
  const auto read = [&](const std::string& name, ValueType type) {
    const hdf5::Handle array(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    if (untouched != nullptr && UsersAttributes(array).empty()) untouched->insert(name);
    return hdf5::ReadArray(array, type);
  };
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
    results.Set(name, spec.type == ValueType::kText ? *texts : read(name, spec.type));
  }
  for (const auto& [name, texts] : manifest.variables) {
    if ((IsSweptKey(name) || IsRecorded(name)) && texts.empty()) {
      results.Set(name, read(name, ValueType::kReal));
    }
  }
  return results;
}

// Formats 1 and 2 had one progress for all policies, in attributes. No run builds on them, so it
// serves only to check that shards fit together.
std::vector<double> EarlierProgress(hid_t group, std::size_t policies) {
  const auto read = [&](const char* name) {
    return static_cast<double>(hdf5::ReadInteger(group, name));
  };
  std::vector<double> numbers{read("shard_index"), read("shard_count")};
  const std::array each{read("lead_blocks"), read("block_size"), 0.0, 0.0, read("reached")};
  for (std::size_t p = 0; p < policies; ++p)
    numbers.insert(numbers.end(), each.begin(), each.end());
  return numbers;
}

// Formats 1 and 2 have an array for each list.
std::string EarlierTallies(hid_t file, std::int64_t format, const Manifest& manifest,
                           const Dataset& results) {
  const hdf5::Handle group = hdf5::OpenObject(file, kTallyGroup);
  NamedLists lists;
  for (const std::string& name : manifest.tallies) {
    const Variable::Values list = hdf5::ReadArray(hdf5::OpenObject(group, name), ValueType::kReal);
    lists[name] = serial::Packed(std::get<std::vector<double>>(list));
  }
  if (format == 1) lists = ListsOfFormat1(results, lists.at("whole"), lists.at("tail"));
  lists[kProgressName] = serial::Packed(EarlierProgress(group, results.Size("policy")));
  return BytesOf(lists);
}

}  // namespace

void SkipHdf5Cleanup() { H5dont_atexit(); }

bool HoldsAdditions(const fs::path& path) {
  const hdf5::LibraryLock lock;
  const hdf5::Handle file = hdf5::OpenFile(path);
  return HoldsAdditions(file, ReadManifest(file));
}

ResultsFile ReadResultsFile(const fs::path& path, bool* holds_additions) {
  const hdf5::LibraryLock lock;
  try {
    const hdf5::Handle file = OpenHdf5(path);
    const std::int64_t format = RequireResults(path, file);
    const Manifest manifest = ReadManifest(file);
    std::set<std::string> untouched;
    Dataset results =
        ReadRootGroup(file, manifest, holds_additions != nullptr ? &untouched : nullptr);
    if (holds_additions != nullptr) *holds_additions = HoldsAdditions(file, manifest, untouched);
    std::string tallies = format < 3
                              ? EarlierTallies(file, format, manifest, results)
                              : hdf5::ReadBytes(hdf5::OpenObject(file, TallyPath(kListsName)));
    return {std::move(results), std::move(tallies)};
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
