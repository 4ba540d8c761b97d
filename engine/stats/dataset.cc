#include "engine/stats/dataset.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace regretta {

std::int64_t Variable::Largest() const {
  return *std::max_element(all<std::int64_t>().begin(), all<std::int64_t>().end());
}

std::size_t Variable::Offset(std::initializer_list<std::size_t> index) const {
  if (index.size() != shape.size()) {
    throw std::out_of_range(
        fmt::format("{} indices were given for {} axes", index.size(), shape.size()));
  }
  std::size_t offset = 0;
  for (const auto* size = shape.data(); const std::size_t i : index) {
    if (i >= *size)
      throw std::out_of_range(fmt::format("index {} is past an axis of {}", i, *size));
    offset = offset * *size++ + i;
  }
  return offset;
}

CellIndex Variable::CellAt(std::size_t offset) const {
  const std::size_t curve = offset / shape[3];
  return {curve / shape[2] / shape[1], curve / shape[2] % shape[1], curve % shape[2],
          offset % shape[3]};
}

const Variable& Dataset::operator[](std::string_view name) const {
  const auto found = variables.find(name);
  if (found == variables.end())
    throw std::out_of_range(fmt::format("there is no variable {}", name));
  return found->second;
}

const Dataset::Attribute& Dataset::FindAttribute(std::string_view name) const {
  const auto found = attributes.find(name);
  if (found == attributes.end())
    throw std::out_of_range(fmt::format("there is no attribute {}", name));
  return found->second;
}

void Dataset::Set(std::string_view name, Variable::Values values) {
  const VariableSpec& spec = Spec(name);
  const std::size_t count = std::visit([](const auto& list) { return list.size(); }, values);
  Variable variable{{}, std::move(values)};
  std::size_t expected = 1;
  for (const std::string_view axis : AxesOf(spec)) {
    expected *= variable.shape.emplace_back(axis == name ? count : Size(axis));
  }
  if (count != expected || variable.values.index() != static_cast<std::size_t>(spec.type)) {
    throw std::out_of_range(fmt::format("the values of {} do not fit its axes and type", name));
  }
  variables.insert_or_assign(std::string(name), std::move(variable));
}

}  // namespace regretta
