#include "engine/store/results_file.h"

#include <fmt/format.h>

#include <fstream>

#include "engine/input_error.h"
#include "engine/store/group.h"
#include "engine/store/seal.h"

namespace regretta {
namespace {

using hdf5::Check;
using hdf5::Handle;

constexpr const char* kTallyGroup = "tallies";

// A file is never changed once it has its name, so HDF5's own locks could only get in the way.
Handle AccessProperties() {
  Handle properties(H5Pcreate(H5P_FILE_ACCESS));
  Check(H5Pset_libver_bounds(properties, H5F_LIBVER_V18, H5F_LIBVER_V18));
  Check(H5Pset_file_locking(properties, false, true));
  return properties;
}

void RequireHdf5(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw InputError(
        fmt::format("{}: {}.", path.string(), error ? error.message() : "this is not a file"));
  }
  if (!std::ifstream(path))
    throw InputError(fmt::format("{}: the file cannot be read.", path.string()));
  if (H5Fis_hdf5(path.c_str()) <= 0) {
    throw InputError(
        fmt::format("{}: this is not a results file, as it is not HDF5.", path.string()));
  }
}

void RequireKnownFormat(const std::filesystem::path& path, hid_t file) {
  const auto version_spec = ResultAttributes().first(1);
  if (Check(H5Aexists(file, "format_version")) == 0 ||
      Check(H5Aexists(file, "program_version")) == 0) {
    throw InputError(fmt::format("{}: this HDF5 file was not written by Regretta.", path.string()));
  }
  const auto version = hdf5::ReadGroup(file, {}, version_spec).Get<std::int64_t>("format_version");
  if (version > kFormatVersion) {
    throw InputError(
        fmt::format("{}: the file has format {}, which is newer than this program's {}. Upgrade "
                    "Regretta to read it.",
                    path.string(), version, kFormatVersion));
  }
}

}  // namespace

ResultsFile ReadResultsFile(const std::filesystem::path& path) {
  const hdf5::Session session;
  RequireHdf5(path);
  try {
    if (SealIsBroken(path)) throw std::runtime_error("its checksum does not match");
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, AccessProperties()));
    RequireKnownFormat(path, file);
    return {hdf5::ReadGroup(file, ResultVariables(), ResultAttributes()),
            hdf5::ReadGroup(Handle(H5Gopen2(file, kTallyGroup, H5P_DEFAULT)), TallyVariables(),
                            TallyAttributes())};
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("{}: the file is truncated or damaged ({}).", path.string(), error.what()));
  }
}

void WriteResultsFile(const std::filesystem::path& path, const ResultsFile& file) {
  const hdf5::Session session;
  Handle root(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, hdf5::CreationProperties(H5P_FILE_CREATE),
                        AccessProperties()));
  hdf5::WriteGroup(root, file.results, ResultVariables(), ResultAttributes());
  Handle group(H5Gcreate2(root, kTallyGroup, H5P_DEFAULT,
                          hdf5::CreationProperties(H5P_GROUP_CREATE), H5P_DEFAULT));
  hdf5::WriteGroup(group, file.tallies, TallyVariables(), TallyAttributes());
  group.Close();
  root.Close();
  Seal(path);
}

}  // namespace regretta
