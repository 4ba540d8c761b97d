#pragma once

#include <cstdint>

#include "engine/api/team.h"

namespace regretta::cli {

enum ExitStatus : std::uint8_t {
  kDone = 0,
  kFailed = 1,    // while running; what was saved before is intact
  kBadInput = 2,  // nothing was computed or written
  kStopped = 3,   // by a signal or the time limit; the output can be resumed
};

// This process's place in an MPI job.
struct Job {
  Team* team = nullptr;
  int threads = 0;  // its share of the machine's cores; 0: all of them

  [[nodiscard]] bool leads() const { return team == nullptr || team->member() == 0; }
};

// Carries out the command, and reports whatever goes wrong.
ExitStatus Main(int argc, char** argv, const Job& job = {});

}  // namespace regretta::cli
