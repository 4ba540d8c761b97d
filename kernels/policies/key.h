// A key that tunes a policy. Reading, checking, help and the study's identity all follow from it.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace regretta::kernels {

inline constexpr double kMaxMagnitude = 1e150;  // of any number, so that its square is finite
inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

struct Range {
  double low = 0;
  double high = 0;
  bool open = false;           // whether `low` and `high` themselves are left out
  bool takes_inf = false;      // whether inf stands for "no bound"
  std::string_view text = {};  // to follow "must be"
};

inline constexpr Range kNonNegative{0, kMaxMagnitude, false, false, "at least 0"};
inline constexpr Range kPositive{0, kMaxMagnitude, true, false, "above 0"};
inline constexpr Range kPositiveOrInf{0, kMaxMagnitude, true, true, "above 0, or inf"};

struct Key {
  enum class Type : std::uint8_t { kNumber, kFlag };

  std::string_view name;
  std::string_view meaning;
  // A number, "true" or "false" is the default itself. Any other text describes a rule, which
  // engine/plan/defaults.cc follows.
  std::string_view default_text;
  Range range = {};            // of a number
  std::string_view word = {};  // what may stand in place of the number
  Type type = Type::kNumber;
};

// The word of a key under which a policy reads the true plant. The results say so.
inline constexpr std::string_view kOracle = "oracle";

// A number, a flag, or the word that may stand in place of a number.
using OptionValue = std::variant<double, bool, std::string>;

// The values of a kind's own keys, by name. The plan fills them in, and the policy reads them.
struct Options {
  // Empty if the key holds a word, or has no value.
  [[nodiscard]] std::optional<double> Find(const Key& key) const {
    const auto found = values.find(key.name);
    if (found == values.end() || !std::holds_alternative<double>(found->second))
      return std::nullopt;
    return std::get<double>(found->second);
  }
  // Both throw for a key that the kind has not listed.
  [[nodiscard]] double Number(const Key& key) const {
    return std::get<double>(values.at(key.name));
  }
  [[nodiscard]] bool Flag(const Key& key) const { return std::get<bool>(values.at(key.name)); }

  std::map<std::string_view, OptionValue> values;
};

}  // namespace regretta::kernels
