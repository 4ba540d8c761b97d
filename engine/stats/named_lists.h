// Tallies and the plan's facts as lists of numbers, one list for each member that an EachField
// names. A reader skips the names that it does not know, so a new tally needs no new file format.
//
// A list holds its member's numbers for one record after another. A member that is itself a list
// starts with its length, and if its entries are records they go under their own names.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "engine/stats/facts.h"
#include "engine/stats/tally.h"

namespace regretta {

// Each list is packed, as serial.h says.
using NamedLists = std::map<std::string, std::string, std::less<>>;

// All names and lists in turn, each after its length in bytes, and back. The second throws
// std::out_of_range if the bytes do not fit.
[[nodiscard]] std::string BytesOf(const NamedLists& lists);
[[nodiscard]] NamedLists ListsOf(std::string_view bytes);

[[nodiscard]] NamedLists ListsOf(const PlanFacts& facts, const BlockTallies& tallies);
// The reverse. Returns the members that had no list, and so were left empty. Throws
// std::out_of_range if the numbers do not fit.
std::set<std::string> ReadLists(const NamedLists& lists, PlanFacts& facts, BlockTallies& tallies);

}  // namespace regretta
