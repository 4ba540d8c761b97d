// The limits that only a plan can test.
#pragma once

#include <cstddef>
#include <filesystem>

#include "engine/plan/truth.h"

namespace regretta {

// The tightest limit, in bytes, on the memory of a process's control group and of those above it,
// as Slurm and Docker set them. The file `groups` lists the groups, which lie under `mounts`.
[[nodiscard]] double ControlGroupLimit(const std::filesystem::path& groups,
                                       const std::filesystem::path& mounts);

// Tests the number of cells, and the memory that they need if each records this many epochs. Throws
// InputError.
void RequireCapacity(const Study& study, const TruthGrid& grid, std::size_t epochs);

// Whether this process may use that many bytes.
[[nodiscard]] bool FitsInMemory(double bytes);

}  // namespace regretta
