// The members of a tally as a list of numbers, and back. Most of those are small counts, so a list
// is packed into bytes: a whole number from −127 to 127 takes one, and any other takes the byte
// −128 and then its own eight. Each Take consumes the front of a list, and throws std::out_of_range
// if that does not fit.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "engine/stats/tally.h"

namespace regretta::serial {

void PutNumber(std::string& list, double number);
double TakeNumber(std::string_view& list);
std::size_t TakeCount(std::string_view& list, std::size_t most);

[[nodiscard]] std::string Packed(std::span<const double> numbers);
[[nodiscard]] std::vector<double> Unpacked(std::string_view list);

template <class T, class Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

// The order of these parts belongs to the results file's format.
void EachPart(Is<Moments> auto& x, auto use) { use(x.count, x.mean, x.squares); }
void EachPart(Is<WorstTrajectory> auto& x, auto use) { use(x.loss, x.index); }
void EachPart(Is<Folds> auto& x, auto use) {
  for (int k = 0; k < kFolds; ++k) use(x.count[k], x.sum[k]);
}

template <class T>
void Put(std::string& list, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    PutNumber(list, static_cast<double>(value));
  } else if constexpr (std::is_same_v<T, Histogram>) {
    Put(list, value.ToList());
  } else if constexpr (std::is_same_v<T, RecordedTallies>) {
    Put(list, value.size());
    for (const auto& [name, by_horizon] : value) {
      Put(list, std::vector<unsigned char>(name.begin(), name.end()));
      Put(list, by_horizon);
    }
  } else if constexpr (std::ranges::range<T>) {
    Put(list, value.size());
    for (const auto& entry : value) Put(list, entry);
  } else {
    EachPart(value, [&](auto... parts) { (PutNumber(list, parts), ...); });
  }
}

template <class T>
void Take(std::string_view& list, T& value) {
  if constexpr (std::is_same_v<T, double>) {
    value = TakeNumber(list);
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(TakeCount(list, std::size_t{1} << 62));
  } else if constexpr (std::is_same_v<T, Histogram>) {
    std::vector<double> entries;
    Take(list, entries);
    value = Histogram::FromList(entries);
  } else if constexpr (std::is_same_v<T, RecordedTallies>) {
    for (std::size_t left = TakeCount(list, list.size()); left > 0; --left) {
      std::vector<unsigned char> name;
      Take(list, name);
      Take(list, value[std::string(name.begin(), name.end())]);
    }
  } else if constexpr (std::ranges::range<T>) {
    value.resize(TakeCount(list, list.size()));
    for (auto& entry : value) Take(list, entry);
  } else {
    EachPart(value, [&](auto&... parts) { (Take(list, parts), ...); });
  }
}

}  // namespace regretta::serial
