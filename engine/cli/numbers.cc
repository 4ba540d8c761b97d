#include "engine/cli/numbers.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>

#include "engine/input_error.h"
#include "engine/study/wording.h"

namespace regretta::cli {
namespace {

template <class Number>
std::optional<Number> Whole(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

[[noreturn]] void Refuse(std::string_view option, std::string_view text, std::string_view wanted) {
  throw InputError(fmt::format("{} is {}, but must be {}.", option, study::Quoted(text), wanted));
}

}  // namespace

std::int64_t ParseCount(std::string_view option, const std::string& text, std::int64_t least,
                        std::int64_t most) {
  std::optional<std::int64_t> count = Whole<std::int64_t>(text);
  const double real = Whole<double>(text).value_or(0.5);
  if (!count && real == std::floor(real) && std::abs(real) <= 0x1p53)
    count = static_cast<std::int64_t>(real);
  if (!count || *count < least || *count > most) {
    Refuse(option, text, fmt::format("a whole number from {} to {}", least, most));
  }
  return *count;
}

std::chrono::duration<double> ParseDuration(std::string_view option, const std::string& text) {
  for (const auto& [unit, seconds] :
       {std::pair('s', 1), std::pair('m', 60), std::pair('h', 3600), std::pair('d', 86400)}) {
    if (!text.ends_with(unit)) continue;
    const double amount =
        Whole<double>(std::string_view(text).substr(0, text.size() - 1)).value_or(-1);
    if (amount >= 0 && std::isfinite(amount))
      return std::chrono::duration<double>(amount * seconds);
  }
  Refuse(option, text, "a time with its unit, such as 90s, 15m, 2h or 1d");
}

Shard ParseShard(const std::string& text) {
  constexpr std::int64_t kMostShards = 1'000'000;
  const std::size_t slash = text.find('/');
  const auto index = Whole<std::int64_t>(std::string_view(text).substr(0, slash));
  const auto count = Whole<std::int64_t>(std::string_view(text).substr(slash + 1));
  if (slash == std::string::npos || !index || !count || *count > kMostShards) {
    Refuse("--shard", text, fmt::format("K/N, such as 0/8, with N at most {}", kMostShards));
  }
  return {*index, *count};
}

Vector ParseVector(std::string_view option, const std::string& text) {
  const study::Words words = study::Split(text, ", []");
  Vector vector(words.size());
  for (Eigen::Index i = 0; const std::string_view word : words) {
    const std::optional<double> number = Whole<double>(word.substr(word.starts_with('+') ? 1 : 0));
    if (!number) Refuse(option, text, "numbers separated by commas");
    vector[i++] = *number;
  }
  return vector;
}

}  // namespace regretta::cli
