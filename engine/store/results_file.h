// The results file and the trace file, as docs/results-file.md describes them. Any thread may call
// these functions.
#pragma once

#include <filesystem>
#include <string>

#include "engine/input_error.h"
#include "engine/stats/dataset.h"

namespace regretta {

// The list that holds the shard's index and count, and then each policy's PolicyProgress.
inline constexpr const char* kProgressName = "progress";

struct ResultsFile {
  Dataset results;      // the root group
  std::string tallies;  // BytesOf their lists, as the current format has them
};

class NotHdf5Error : public InputError {
 public:
  using InputError::InputError;
};

// Throws InputError, with the cause, for a file that is missing, foreign, damaged or newer, and for
// a trace file. It can answer HoldsAdditions on the way.
[[nodiscard]] ResultsFile ReadResultsFile(const std::filesystem::path& path,
                                          bool* holds_additions = nullptr);

// Whether a user has added anything to a results file. Throws an std::exception if it is damaged.
[[nodiscard]] bool HoldsAdditions(const std::filesystem::path& path);

// The contents of a file, for Output to save. They throw an std::exception. If `earlier` is not
// empty, it holds the contents of a results file, and whatever a user has added to that stays.
[[nodiscard]] std::string ResultsBytes(const ResultsFile& file, std::string earlier = {});
[[nodiscard]] std::string TraceBytes(const Dataset& trace);

// Keeps HDF5 from cleaning up at exit, where it complains of any damaged file that it has read.
// Only the command may call this, before any use of HDF5, as HDF5 then flushes no file that is left
// open.
void SkipHdf5Cleanup();

}  // namespace regretta
