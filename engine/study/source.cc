#include "engine/study/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <tuple>

#include "engine/study/mistakes.h"
#include "engine/study/wording.h"

namespace regretta {
namespace {

constexpr std::size_t kMistakesShown = 30;

std::optional<Source::Position> Locate(const Source& source, std::string_view key) {
  for (; !key.empty(); key = study::ParentOf(key)) {
    const auto found = source.positions.find(std::string(key));
    if (found != source.positions.end()) return found->second;
  }
  return std::nullopt;
}

std::string Place(const Source& source, const std::optional<Source::Position>& position) {
  if (position) return fmt::format("{}:{}:{}: ", source.name, position->line, position->column);
  return source.name.empty() ? "" : source.name + ": ";
}

std::string Report(const Source& source, const std::vector<Mistake>& mistakes) {
  // Those without a position come last, and ties keep the order in which they were found.
  std::vector<std::tuple<bool, int, int, std::size_t>> order;
  for (const Mistake& mistake : mistakes) {
    const std::optional<Source::Position> position = Locate(source, mistake.key);
    const auto [line, column] = position.value_or(Source::Position{});
    order.emplace_back(!position, line, column, order.size());
  }
  std::sort(order.begin(), order.end());

  std::string report;
  for (std::size_t i = 0; i < std::min(order.size(), kMistakesShown); ++i) {
    const Mistake& mistake = mistakes[std::get<std::size_t>(order[i])];
    report += (i == 0 ? "" : "\n") + Place(source, Locate(source, mistake.key)) + mistake.message;
  }
  if (order.size() > kMistakesShown) {
    const auto hidden = static_cast<std::int64_t>(order.size() - kMistakesShown);
    report += fmt::format("\n... and {}.", study::Counted(hidden, "more mistake"));
  }
  return report;
}

}  // namespace

StudyError::StudyError(const Source& source, const std::vector<Mistake>& mistakes)
    : InputError(Report(source, mistakes)) {}

}  // namespace regretta
