// The results file: docs/results-file.md.
#pragma once

#include <filesystem>

#include "engine/stats/dataset.h"

namespace regretta {

inline constexpr std::int64_t kFormatVersion = 1;

struct ResultsFile {
  Dataset results;  // the root group
  Dataset tallies;  // the group "tallies"
};

// Throws InputError, with the cause, for a file that is missing, foreign, damaged or newer.
[[nodiscard]] ResultsFile ReadResultsFile(const std::filesystem::path& path);

// Writes in place, so it is no way to replace a file: Output is. Throws std::runtime_error.
void WriteResultsFile(const std::filesystem::path& path, const ResultsFile& file);

}  // namespace regretta
