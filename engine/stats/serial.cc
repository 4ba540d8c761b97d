#include "engine/stats/serial.h"

#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace regretta::serial {
namespace {

constexpr std::int8_t kDoubleFollows = -128;

void TakeBytes(std::string_view& list, auto& value) {
  if (list.size() < sizeof value) throw std::out_of_range("the tallies end early");
  list.copy(reinterpret_cast<char*>(&value), sizeof value);
  list.remove_prefix(sizeof value);
}

}  // namespace

void PutNumber(std::string& list, double number) {
  const auto small = static_cast<std::int8_t>(std::abs(number) < 128 ? number : 0);
  // The bits are compared, so that −0 keeps its sign.
  if (std::bit_cast<std::uint64_t>(static_cast<double>(small)) ==
      std::bit_cast<std::uint64_t>(number)) {
    list.push_back(small);
    return;
  }
  list.push_back(kDoubleFollows);
  list.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
}

double TakeNumber(std::string_view& list) {
  std::int8_t small = 0;
  TakeBytes(list, small);
  double number = small;
  if (small == kDoubleFollows) TakeBytes(list, number);
  return number;
}

std::size_t TakeCount(std::string_view& list, std::size_t most) {
  const double count = TakeNumber(list);
  if (!(count >= 0 && count <= static_cast<double>(most))) {
    throw std::out_of_range("a count is out of range");
  }
  return static_cast<std::size_t>(count);
}

std::string Packed(std::span<const double> numbers) {
  std::string list;
  for (const double number : numbers) PutNumber(list, number);
  return list;
}

std::vector<double> Unpacked(std::string_view list) {
  std::vector<double> numbers;
  while (!list.empty()) numbers.push_back(TakeNumber(list));
  return numbers;
}

}  // namespace regretta::serial
