// The results file and the trace file, as docs/results-file.md describes them. Any thread may call
// these functions.
#pragma once

#include <filesystem>

#include "engine/input_error.h"
#include "engine/stats/dataset.h"
#include "engine/stats/named_lists.h"

namespace regretta {

inline constexpr std::int64_t kFormatVersion = 2;

// Which trajectories the tallies cover.
struct Coverage {
  std::int64_t lead_blocks = 0;      // of 16 trajectories, which come first
  std::int64_t block_size = 0;       // of the blocks after those
  std::int64_t block_doublings = 0;  // of that size in a long run; format 1 has none
  std::int64_t shard_index = 0;
  std::int64_t shard_count = 0;
  std::int64_t next_block = 0;  // the shard's first block that is not whole yet
  std::int64_t reached = 0;     // the shard has tallied all of its trajectories below this index

  static void EachField(auto use) {
    use("lead_blocks", &Coverage::lead_blocks);
    use("block_size", &Coverage::block_size);
    use("block_doublings", &Coverage::block_doublings);
    use("shard_index", &Coverage::shard_index);
    use("shard_count", &Coverage::shard_count);
    use("next_block", &Coverage::next_block);
    use("reached", &Coverage::reached);
  }
};

struct ResultsFile {
  Dataset results;     // the root group
  Coverage coverage;   // the attributes of the group "tallies"
  NamedLists tallies;  // its arrays, in the current format whatever the file's is
};

class NotHdf5Error : public InputError {
 public:
  using InputError::InputError;
};

// Throws InputError, with the cause, for a file that is missing, foreign, damaged or newer, and for
// a trace file.
[[nodiscard]] ResultsFile ReadResultsFile(const std::filesystem::path& path);

// Whether a user has added anything to a results file. Throws an std::exception if it is damaged.
[[nodiscard]] bool HoldsAdditions(const std::filesystem::path& path);

// The contents of a file, for Output to save. They throw an std::exception. If `earlier` is not
// empty, it holds the contents of a results file, and whatever a user has added to that stays.
[[nodiscard]] std::string ResultsBytes(const ResultsFile& file, std::string earlier = {});
[[nodiscard]] std::string TraceBytes(const Dataset& trace);

// Keeps HDF5 from cleaning up at exit, where it complains of any damaged file that it has read.
// Only a `main` may call this, and first, as HDF5 then flushes no file that is left open.
void SkipHdf5Cleanup();

}  // namespace regretta
