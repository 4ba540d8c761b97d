// A league: each entry's Bellman loss on each system, as a multiple of the floor.
#pragma once

#include <span>
#include <string>

#include "engine/stats/dataset.h"

namespace regretta {

struct NamedResults {
  std::string name;  // for messages, and for the system if the results have no title
  Dataset results;
};

// Every true plant is a system, which is read at its last horizon. Results with the same title,
// horizon and optimal cost are of one system, so its entries may come from several runs.
//
// A sweep is one entry if its trajectories were kept. Otherwise its choice could not be paid for,
// so each member is one. A gain that is held has no warm-up, and gets the floor of the system's
// first learner.
//
// The variables are those of LeagueVariables. Throws InputError if a system has no floor, or has
// two entries of one name.
[[nodiscard]] Dataset League(std::span<const NamedResults> runs);

inline bool IsLeague(const Dataset& dataset) { return dataset.Has("system"); }

}  // namespace regretta
