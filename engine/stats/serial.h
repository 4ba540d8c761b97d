// The members of a tally as doubles, and back. Each Take consumes the front of `numbers`, and
// throws std::out_of_range if they do not fit.
#pragma once

#include <cmath>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "engine/stats/tally.h"

namespace regretta::serial {

template <class T, class Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

// The order of these parts belongs to the results file's format.
void EachPart(Is<Moments> auto& x, auto use) { use(x.count, x.mean, x.squares); }
void EachPart(Is<WorstTrajectory> auto& x, auto use) { use(x.loss, x.index); }
void EachPart(Is<Folds> auto& x, auto use) {
  for (int k = 0; k < kFolds; ++k) use(x.count[k], x.sum[k]);
}

template <class T>
void Put(std::vector<double>& numbers, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    numbers.push_back(static_cast<double>(value));
  } else if constexpr (std::is_same_v<T, Histogram>) {
    Put(numbers, value.ToList());
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    Put(numbers, value.size());
    numbers.insert(numbers.end(), value.begin(), value.end());
  } else if constexpr (std::is_same_v<T, RecordedTallies>) {
    Put(numbers, value.size());
    for (const auto& [name, by_horizon] : value) {
      Put(numbers, std::vector<unsigned char>(name.begin(), name.end()));
      Put(numbers, by_horizon);
    }
  } else if constexpr (std::ranges::range<T>) {
    Put(numbers, value.size());
    for (const auto& entry : value) Put(numbers, entry);
  } else {
    EachPart(value, [&](auto... parts) { (numbers.push_back(parts), ...); });
  }
}

inline double TakeNumber(std::span<const double>& numbers) {
  if (numbers.empty()) throw std::out_of_range("the tallies end early");
  const double number = numbers.front();
  numbers = numbers.subspan(1);
  return number;
}

inline std::size_t TakeCount(std::span<const double>& numbers, std::size_t most) {
  const double count = TakeNumber(numbers);
  if (!(count >= 0 && count <= static_cast<double>(most))) {
    throw std::out_of_range("a count is out of range");
  }
  return static_cast<std::size_t>(count);
}

template <class T>
void Take(std::span<const double>& numbers, T& value) {
  if constexpr (std::is_same_v<T, double>) {
    value = TakeNumber(numbers);
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(TakeCount(numbers, std::size_t{1} << 62));
  } else if constexpr (std::is_same_v<T, Histogram>) {
    std::vector<double> list;
    Take(numbers, list);
    value = Histogram::FromList(list);
  } else if constexpr (std::is_same_v<T, RecordedTallies>) {
    for (std::size_t left = TakeCount(numbers, numbers.size()); left > 0; --left) {
      std::vector<unsigned char> name;
      Take(numbers, name);
      Take(numbers, value[std::string(name.begin(), name.end())]);
    }
  } else if constexpr (std::ranges::range<T>) {
    value.resize(TakeCount(numbers, numbers.size()));
    for (auto& entry : value) Take(numbers, entry);
  } else {
    EachPart(value, [&](auto&... parts) { (Take(numbers, parts), ...); });
  }
}

}  // namespace regretta::serial
