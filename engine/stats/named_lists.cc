#include "engine/stats/named_lists.h"

#include <functional>
#include <stdexcept>
#include <utility>

#include "engine/stats/parallel.h"
#include "engine/stats/serial.h"

namespace regretta {
namespace {

template <class T>
concept RecordList = Record<typename T::value_type>;

constexpr const char* kPassesName = "passes";

// The list of a member, by its name. For reading, it is null if that list is absent.
using ListToWrite = std::function<std::string&(const char* name)>;
using ListToRead = std::function<std::string_view*(const char* name)>;

// A histogram is slow to list, so the threads share them.
void PutHistograms(std::string& list, const std::vector<const Histogram*>& histograms) {
  constexpr std::size_t kInPart = 512;
  std::vector<std::string> parts((histograms.size() + kInPart - 1) / kInPart);
  ForEachPart(histograms.size(), kInPart, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) serial::Put(parts[first / kInPart], *histograms[i]);
  });
  for (const std::string& part : parts) list += part;
}

// Writes one member of every owner to list_of(name), and then the members of any records in it.
template <class Owner>
void PutMember(const ListToWrite& list_of, const std::vector<const Owner*>& owners,
               const char* name, auto member) {
  using Member = std::remove_cvref_t<std::invoke_result_t<decltype(member), const Owner&>>;
  std::string& list = list_of(name);
  if constexpr (RecordList<Member>) {
    using Entry = std::ranges::range_value_t<Member>;
    std::vector<const Entry*> entries;
    for (const Owner* owner : owners) {
      serial::Put(list, std::invoke(member, *owner).size());
      for (const Entry& entry : std::invoke(member, *owner)) entries.push_back(&entry);
    }
    Entry::EachField([&](const char* key, auto inner) { PutMember(list_of, entries, key, inner); });
  } else if constexpr (std::is_same_v<Member, Histogram>) {
    std::vector<const Histogram*> histograms(owners.size());
    for (std::size_t i = 0; i < owners.size(); ++i) histograms[i] = &member(*owners[i]);
    PutHistograms(list, histograms);
  } else {
    for (const Owner* owner : owners) serial::Put(list, std::invoke(member, *owner));
  }
}

// The reverse. No more than `most` records are made at one level, so a wrong length cannot exhaust
// the memory.
template <class Owner>
void TakeMember(const ListToRead& list_of, std::size_t most, const std::vector<Owner*>& owners,
                const char* name, auto member) {
  using Member = std::remove_cvref_t<std::invoke_result_t<decltype(member), Owner&>>;
  std::string_view* list = list_of(name);
  if (list == nullptr) return;
  if constexpr (RecordList<Member>) {
    using Entry = std::ranges::range_value_t<Member>;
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

void PutText(std::string& bytes, std::string_view text) {
  serial::Put(bytes, text.size());
  bytes += text;
}

std::string TakeText(std::string_view& bytes) {
  const std::size_t size = serial::TakeCount(bytes, bytes.size());
  if (size > bytes.size()) throw std::out_of_range("the tallies end early");
  return std::string(std::exchange(bytes, bytes.substr(size)).substr(0, size));
}

}  // namespace

std::string BytesOf(const NamedLists& lists) {
  constexpr std::size_t kRoomForLengths = 18;
  std::size_t room = 0;
  for (const auto& [name, list] : lists) room += name.size() + list.size() + kRoomForLengths;
  std::string bytes;
  bytes.reserve(room);
  for (const auto& [name, list] : lists) {
    PutText(bytes, name);
    PutText(bytes, list);
  }
  return bytes;
}

NamedLists ListsOf(std::string_view bytes) {
  NamedLists lists;
  while (!bytes.empty()) {
    const std::string name = TakeText(bytes);
    lists[name] = TakeText(bytes);
  }
  return lists;
}

NamedLists ListsOf(const PlanFacts& facts, const BlockTallies& tallies) {
  NamedLists lists;
  const ListToWrite by_name = [&](const char* name) -> std::string& { return lists[name]; };
  PlanFacts::EachField([&](const char* name, auto member) {
    PutMember<PlanFacts>(by_name, {&facts}, name, member);
  });
  PutMember<Tallies>(by_name, {&tallies.whole, &tallies.tail}, kPassesName, std::identity());
  return lists;
}

std::set<std::string> ReadLists(const NamedLists& lists, PlanFacts& facts, BlockTallies& tallies) {
  std::map<std::string_view, std::string_view> unread(lists.begin(), lists.end());
  std::set<std::string> absent;
  const ListToRead by_name = [&](const char* name) -> std::string_view* {
    if (const auto found = unread.find(name); found != unread.end()) return &found->second;
    absent.insert(name);
    return nullptr;
  };
  std::size_t bytes = 0;
  for (const auto& [name, list] : lists) bytes += list.size();
  PlanFacts::EachField([&](const char* name, auto member) {
    TakeMember<PlanFacts>(by_name, bytes, {&facts}, name, member);
  });
  TakeMember<Tallies>(by_name, bytes, {&tallies.whole, &tallies.tail}, kPassesName,
                      std::identity());
  // Formats 1 and 2 have no list of a tail that is empty.
  if (tallies.tail.empty()) tallies.tail.resize(tallies.whole.size());
  return absent;
}

std::vector<double> Flatten(const Tallies& tallies) {
  std::string list;
  const auto only_list = [&](const char* /*name*/) -> std::string& { return list; };
  PutMember<Tallies>(only_list, {&tallies}, kPassesName, std::identity());
  return serial::Unpacked(list);
}

Tallies Unflatten(std::span<const double> numbers) {
  const std::string list = serial::Packed(numbers);
  std::string_view unread = list;
  Tallies tallies;
  const auto only_list = [&](const char* /*name*/) { return &unread; };
  TakeMember<Tallies>(only_list, numbers.size(), {&tallies}, kPassesName, std::identity());
  if (!unread.empty()) throw std::out_of_range("the tallies run on past their end");
  return tallies;
}

}  // namespace regretta
