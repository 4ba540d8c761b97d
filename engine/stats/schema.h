// The one table of what a results file holds. Writing, reading and help all follow it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace regretta {

// In the order of the alternatives of Variable::Values and Dataset::Attribute.
enum class ValueType : std::uint8_t { kReal, kInteger, kText };

struct VariableSpec {
  std::string_view name;
  std::string_view axes;  // separated by spaces; "cell" stands for the four axes of a cell
  std::string_view meaning;
  ValueType type = ValueType::kReal;
  bool optional = false;
};

struct AttributeSpec {
  std::string_view name;
  ValueType type;
  std::string_view meaning;
};

// An axis comes before the variables that use it.
std::span<const VariableSpec> ResultVariables();
std::span<const AttributeSpec> ResultAttributes();
// The group from which a run resumes and shards merge.
std::span<const VariableSpec> TallyVariables();
std::span<const AttributeSpec> TallyAttributes();

// Throws std::out_of_range for a name that is in no table.
const VariableSpec& SpecOf(std::string_view name);
std::vector<std::string_view> AxesOf(const VariableSpec& spec);

}  // namespace regretta
