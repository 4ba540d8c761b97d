// A study on a team of processes, as a thin layer on the same blocks and the same merge.
//
// The leader hands out a round of blocks, each member runs every size-th of them, and their tallies
// are added up a binary tree. A round counts whole or not at all, so the file never records how
// many members there were, and a resume may use another number.
#pragma once

#include "engine/api/ledger.h"

namespace regretta {

// What a member needs to run its part of a round.
struct Workshop {
  const Plan& plan;
  const kernels::Kernel& kernel;
  int threads;
  Watch& watch;
};

// Member 0. It releases the others when it goes out of scope, however it ends.
class Leader {
 public:
  explicit Leader(Team& team) : team_(team) {}
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;
  ~Leader();

  // Until the ledger is finished, or some member is stopped.
  void Lead(const Workshop& workshop, Ledger& ledger);

 private:
  Team& team_;
};

// Any other member.
class Follower {
 public:
  // Waits for the leader's first word, so that bad input is reported by the leader alone.
  explicit Follower(Team& team);

  [[nodiscard]] bool needed() const { return !order_.empty(); }
  // Throws std::runtime_error if the leader runs another study.
  void Follow(const Workshop& workshop);

 private:
  Team& team_;
  Team::Message order_;
};

}  // namespace regretta
