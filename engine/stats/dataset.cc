#include "engine/stats/dataset.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace regretta {
namespace {

auto IndexAlong(std::string_view axis) {
  if (axis == "policy") return &CellIndex::policy;
  if (axis == "radius") return &CellIndex::radius;
  if (axis == "direction") return &CellIndex::direction;
  return axis == "horizon" ? &CellIndex::horizon : &CellIndex::other;
}

// The offset after one more axis.
std::size_t Advanced(std::size_t offset, std::size_t index, std::size_t size) {
  if (index < size) return offset * size + index;
  throw std::out_of_range(fmt::format("index {} is past an axis of {}", index, size));
}

}  // namespace

std::int64_t Variable::Largest() const {
  return *std::max_element(all<std::int64_t>().begin(), all<std::int64_t>().end());
}

std::size_t Variable::Offset(std::initializer_list<std::size_t> index) const {
  if (index.size() != shape.size()) {
    throw std::out_of_range(
        fmt::format("{} indices were given for {} axes", index.size(), shape.size()));
  }
  std::size_t offset = 0;
  for (std::size_t a = 0; const std::size_t i : index) offset = Advanced(offset, i, shape[a++]);
  return offset;
}

std::size_t Variable::Offset(const CellIndex& cell) const {
  std::size_t offset = 0;
  for (std::size_t a = 0; const auto i : indices) offset = Advanced(offset, cell.*i, shape[a++]);
  return offset;
}

std::vector<CellIndex> Dataset::Cells() const {
  const auto size = [&](const char* axis) { return Has(axis) ? Size(axis) : 1; };
  const CellIndex end{size("policy"), size("radius"), size("direction"), size("horizon")};
  std::vector<CellIndex> cells;
  for (std::size_t p = 0; p < end.policy; ++p) {
    for (std::size_t r = 0; r < end.radius; ++r) {
      for (std::size_t d = 0; d < end.direction; ++d) {
        for (std::size_t h = 0; h < end.horizon; ++h) cells.push_back({p, r, d, h});
      }
    }
  }
  return cells;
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
    variable.indices.push_back(IndexAlong(axis));
  }
  if (count != expected || variable.values.index() != static_cast<std::size_t>(spec.type)) {
    throw std::out_of_range(fmt::format("the values of {} do not fit its axes and type", name));
  }
  variables.insert_or_assign(std::string(name), std::move(variable));
}

}  // namespace regretta
