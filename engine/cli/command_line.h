#pragma once

#include <cstdint>
#include <string>

#include "engine/schedule/team.h"

namespace regretta::cli {

enum ExitStatus : std::uint8_t {
  kDone = 0,
  kFailed = 1,    // while running; what was saved before is intact
  kBadInput = 2,  // nothing was computed or written
  kStopped = 3,   // by a signal or the time limit; the same command resumes the run
};

// The processes that were started together. This base class is a process on its own.
class Job {
 public:
  virtual ~Job() = default;

  // The processes that give the same `run` become a team. Every process calls this once, before
  // any other call.
  virtual void FormTeams(const std::string& /*run*/) {}
  [[nodiscard]] virtual Team* team() { return nullptr; }
  // This process's share of the cores. 0: all of them.
  [[nodiscard]] virtual int threads() const { return 0; }

  // Whether this process is the one that reports for its team.
  [[nodiscard]] bool reports() { return team() == nullptr || team()->member() == 0; }
};

// Carries out the command, and reports whatever goes wrong.
ExitStatus Main(int argc, char** argv, Job& job);

}  // namespace regretta::cli
