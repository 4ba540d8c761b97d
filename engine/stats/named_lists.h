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

void AppendTo(NamedLists& lists, const PlanFacts& facts);
void AppendTo(NamedLists& lists, const BlockTallies& tallies);

// Reads things back in the order in which they were appended. Each function throws
// std::out_of_range if the numbers do not fit.
class ListReader {
 public:
  explicit ListReader(const NamedLists& lists);

  [[nodiscard]] PlanFacts ReadFacts();
  [[nodiscard]] BlockTallies ReadTallies();

  // The members that had no list, and so were left empty.
  [[nodiscard]] const std::set<std::string>& absent() const { return absent_; }

 private:
  std::string_view* Find(const char* name);

  std::map<std::string, std::string_view, std::less<>> unread_;
  std::set<std::string> absent_;
  std::size_t bytes_ = 0;  // in all lists together
};

}  // namespace regretta
