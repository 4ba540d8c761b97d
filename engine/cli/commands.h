// The commands that take a study.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/api/run.h"
#include "engine/api/trace.h"
#include "engine/cli/command_line.h"

namespace regretta::cli {

// What the options of any command fill in.
struct Request {
  std::string study;
  std::vector<std::string> files;
  std::optional<std::int64_t> trajectories;
  std::optional<std::int64_t> seed;
  std::optional<Shard> shard;
  std::vector<double> at;
  bool quiet = false;
  bool json = false;
  bool league = false;
  bool csv = false;
  bool latex = false;
  RunOptions run;
  TraceOptions trace;
};

// The study, with the request's changes.
[[nodiscard]] CheckedStudy StudyOf(const Request& request);

ExitStatus RunCommand(const Request& request, Job& job);

// Writes the trace, and prints each policy's loss and largest state.
void TraceCommand(const Request& request);

}  // namespace regretta::cli
