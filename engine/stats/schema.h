// The tables of what a results file and a trace file hold. Writing, reading and help follow them.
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
  bool optional = false;
};

// An axis comes before the variables that use it.
std::span<const VariableSpec> ResultVariables();
std::span<const AttributeSpec> ResultAttributes();
std::span<const VariableSpec> TraceVariables();
std::span<const AttributeSpec> TraceAttributes();
std::span<const VariableSpec> LeagueVariables();

// A value that a policy records as NAME is recorded_NAME in a trace. In results it is
// recorded_NAME_mean and recorded_NAME_stderr.
inline constexpr std::string_view kRecordedPrefix = "recorded_";

// For a variable of either table, a swept key or a recorded value. Throws std::out_of_range for any
// other name.
const VariableSpec& SpecOf(std::string_view name, bool in_trace = false);
// Whether this is a `policy_KEY`: the values of a swept key, which are a coordinate on `policy`.
bool IsSweptKey(std::string_view name);
inline bool IsRecorded(std::string_view name) { return name.starts_with(kRecordedPrefix); }
std::vector<std::string_view> AxesOf(const VariableSpec& spec);

}  // namespace regretta
