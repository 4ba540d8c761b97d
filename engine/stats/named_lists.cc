#include "engine/stats/named_lists.h"

#include <functional>

#include "engine/stats/parallel.h"
#include "engine/stats/record.h"
#include "engine/stats/serial.h"

namespace regretta {
namespace {

template <class T>
concept RecordList = Record<typename T::value_type>;

constexpr const char* kPassesName = "passes";

// Appends a member that holds no records. A histogram is slow to list, so the owners are shared
// among the threads, and large, so the list grows just once.
template <class Owner>
void PutValues(std::vector<double>& list, const std::vector<const Owner*>& owners, auto member) {
  constexpr std::size_t kOwnersInPart = 512;
  std::vector<std::vector<double>> parts((owners.size() + kOwnersInPart - 1) / kOwnersInPart);
  ForEachPart(owners.size(), kOwnersInPart, [&](std::size_t first, std::size_t end) {
    std::vector<double>& part = parts[first / kOwnersInPart];
    for (std::size_t i = first; i < end; ++i) serial::Put(part, std::invoke(member, *owners[i]));
  });
  std::size_t size = list.size();
  for (const std::vector<double>& part : parts) size += part.size();
  list.reserve(size);
  for (std::vector<double>& part : parts) {
    list.insert(list.end(), part.begin(), part.end());
    part = std::vector<double>();
  }
}

// Writes one member of every owner to list_of(name), and then the members of any records in it.
template <class Owner>
void PutMember(auto list_of, const std::vector<const Owner*>& owners, const char* name,
               auto member) {
  using Member = std::remove_cvref_t<std::invoke_result_t<decltype(member), const Owner&>>;
  std::vector<double>& list = list_of(name);
  if constexpr (RecordList<Member>) {
    using Entry = typename Member::value_type;
    std::vector<const Entry*> entries;
    for (const Owner* owner : owners) {
      serial::Put(list, std::invoke(member, *owner).size());
      for (const Entry& entry : std::invoke(member, *owner)) entries.push_back(&entry);
    }
    Entry::EachField([&](const char* key, auto inner) { PutMember(list_of, entries, key, inner); });
  } else {
    PutValues(list, owners, member);
  }
}

// The reverse, where list_of(name) is null for a list that is absent. No more than `most` records
// are made at one level, so a wrong length cannot exhaust the memory.
template <class Owner>
void TakeMember(auto list_of, std::size_t most, const std::vector<Owner*>& owners, const char* name,
                auto member) {
  using Member = std::remove_cvref_t<std::invoke_result_t<decltype(member), Owner&>>;
  std::span<const double>* list = list_of(name);
  if (list == nullptr) return;
  if constexpr (RecordList<Member>) {
    using Entry = typename Member::value_type;
    std::vector<Entry*> entries;
    for (Owner* owner : owners) {
      std::invoke(member, *owner).resize(serial::TakeCount(*list, most - entries.size()));
      for (Entry& entry : std::invoke(member, *owner)) entries.push_back(&entry);
    }
    Entry::EachField(
        [&](const char* key, auto inner) { TakeMember(list_of, most, entries, key, inner); });
  } else {
    for (Owner* owner : owners) serial::Take(*list, std::invoke(member, *owner));
  }
}

auto ByName(NamedLists& lists) {
  return [&lists](const char* name) -> std::vector<double>& { return lists[name]; };
}

}  // namespace

void AppendTo(NamedLists& lists, const PlanFacts& facts) {
  PlanFacts::EachField([&](const char* name, auto member) {
    PutMember<PlanFacts>(ByName(lists), {&facts}, name, member);
  });
}

void AppendTo(NamedLists& lists, const BlockTallies& tallies) {
  PutMember<Tallies>(ByName(lists), {&tallies.whole, &tallies.tail}, kPassesName, std::identity());
}

ListReader::ListReader(const NamedLists& lists) : unread_(lists.begin(), lists.end()) {
  for (const auto& [name, list] : lists) numbers_ += list.size();
}

std::span<const double>* ListReader::Find(const char* name) {
  if (const auto found = unread_.find(name); found != unread_.end()) return &found->second;
  absent_.insert(name);
  return nullptr;
}

PlanFacts ListReader::ReadFacts() {
  PlanFacts facts;
  PlanFacts::EachField([&](const char* name, auto member) {
    TakeMember<PlanFacts>(std::bind_front(&ListReader::Find, this), numbers_, {&facts}, name,
                          member);
  });
  return facts;
}

BlockTallies ListReader::ReadTallies() {
  BlockTallies tallies;
  TakeMember<Tallies>(std::bind_front(&ListReader::Find, this), numbers_,
                      {&tallies.whole, &tallies.tail}, kPassesName, std::identity());
  // Formats 1 and 2 have no list of a tail that is empty.
  if (tallies.tail.empty()) tallies.tail.resize(tallies.whole.size());
  return tallies;
}

std::vector<double> Flatten(const Tallies& tallies) {
  std::vector<double> numbers;
  const auto only_list = [&](const char* /*name*/) -> std::vector<double>& { return numbers; };
  PutMember<Tallies>(only_list, {&tallies}, kPassesName, std::identity());
  return numbers;
}

Tallies Unflatten(std::span<const double> numbers) {
  Tallies tallies;
  const auto only_list = [&](const char* /*name*/) { return &numbers; };
  TakeMember<Tallies>(only_list, numbers.size(), {&tallies}, kPassesName, std::identity());
  if (!numbers.empty()) throw std::out_of_range("the tallies run on past their end");
  return tallies;
}

}  // namespace regretta
