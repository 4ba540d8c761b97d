// Runs a study on a team of processes, with the blocks and the merging of a single process.
//
// The coordinator hands out a round of blocks, the members take them in turn, and their
// tallies are added up a binary tree. A round counts whole or not at all, so the file never records
// how many members there were, and a resume may use another number.
#pragma once

#include "engine/schedule/pipeline.h"
#include "engine/schedule/team.h"
#include "engine/store/checkpointer.h"

namespace regretta {

// For member 0. Runs until the checkpointer is finished, or some member is stopped.
void Coordinate(Team& team, const RunContext& context, Checkpointer& checkpointer);
// Member 0 must end with this, however it ends, as the others wait for it.
void Dismiss(Team* team);

// For any other member. `prepare` is called only once there is a round, so that bad input is
// reported by the coordinator alone. It returns nothing if it was stopped, which ends the run.
// Throws std::runtime_error if the coordinator runs another study.
void Assist(Team& team, const std::function<std::optional<RunContext>()>& prepare);

}  // namespace regretta
