// Runs a study on a team of processes, with the blocks and the merging of a single process.
//
// The coordinator hands out a round of blocks, the members take them in turn, and their
// tallies are added up a binary tree. A round counts whole or not at all, so the file never records
// how many members there were, and a resume may use another number.
#pragma once

#include "engine/schedule/pipeline.h"
#include "engine/schedule/team.h"

namespace regretta {

// What a member needs to run its part of a round.
struct WorkerContext {
  const Plan& plan;
  std::uint64_t digest;  // of the study's settings, on which all members must agree
  const kernels::Kernel& kernel;
  int threads;
  RunMonitor& monitor;
};

// Member 0. It releases the others when it goes out of scope, however it ends.
class Coordinator {
 public:
  explicit Coordinator(Team& team) : team_(team) {}
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;
  ~Coordinator();

  // The sum of the round's blocks. Nothing if some member was stopped.
  std::optional<BlockTallies> RunRound(const WorkerContext& context,
                                       std::span<const BlockRange> round);

 private:
  Team& team_;
};

// Any other member.
class Worker {
 public:
  // Waits for the first round, so that bad input is reported by the coordinator alone.
  explicit Worker(Team& team);

  [[nodiscard]] bool needed() const { return !assignment_.empty(); }
  // Throws std::runtime_error if the coordinator runs another study.
  void Work(const WorkerContext& context);
  // Reports that this member was stopped, which ends the run.
  void Decline();

 private:
  void Answer(std::optional<BlockTallies> own);

  Team& team_;
  Team::Message assignment_;  // the next round; empty once the run is over
};

}  // namespace regretta
