// Checks of one number, name or matrix. Each returns whether the value passed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/model/family.h"
#include "engine/study/limits.h"
#include "engine/study/mistakes.h"

namespace regretta::study {

struct Range {
  double low = 0;
  double high = 0;
  bool open = false;       // whether `low` and `high` themselves are left out
  bool takes_inf = false;  // whether inf stands for "no bound"
  std::string_view text;   // to follow "must be"
};

inline constexpr Range kNonNegative{0, kMaxMagnitude, false, false, "at least 0"};
inline constexpr Range kPositive{0, kMaxMagnitude, true, false, "above 0"};
inline constexpr Range kPositiveOrInf{0, kMaxMagnitude, true, true, "above 0, or inf"};
inline constexpr Range kAtLeastOne{1, kMaxMagnitude, false, false, "at least 1"};
inline constexpr Range kAboveOne{1, kMaxMagnitude, true, false, "above 1"};
inline constexpr Range kFraction{0, 1, true, false, "between 0 and 1"};
inline constexpr Range kDegrees{2, kMaxMagnitude, true, false, "above 2, for a finite variance"};
inline constexpr Range kSteps{1, kMaxHorizon, false, false, "from 1 to 2^50"};
inline constexpr Range kTrajectories{1, kMaxTrajectories, false, false, "from 1 to 2^50"};
inline constexpr Range kDirections{1, kMaxCells, false, false, "from 1 to 100000"};

bool CheckRange(double value, const Range& range, const std::string& key, Mistakes& mistakes);
bool CheckRange(std::int64_t count, const Range& range, const std::string& key, Mistakes& mistakes);

// A name labels an axis of the results and a row of a table, so it has no control characters.
bool CheckName(std::string_view name, const std::string& key, Mistakes& mistakes);

// How many states, inputs or parameters there are, and what shows it.
struct Extent {
  std::optional<Eigen::Index> count;  // empty: any count will do, or a mistake has hidden it
  std::string_view unit;              // "state"
  std::string owner;                  // "A"
  std::string_view noun;              // "row"
};

// That the value at `key` has one `noun` for each unit of the extent.
bool CheckExtent(Eigen::Index count, std::string_view noun, const Extent& extent,
                 const std::string& key, Mistakes& mistakes);

// These check the shape, and that each entry is a number within kMaxMagnitude.
bool CheckMatrix(const Matrix& X, const Extent& rows, const Extent& columns, const std::string& key,
                 Mistakes& mistakes);
bool CheckVector(const Vector& v, const Extent& entries, const std::string& key,
                 Mistakes& mistakes);

enum class Sign : std::uint8_t { kSemidefinite, kDefinite };

// For Q, R and W. One that passes is made exactly symmetric.
bool CheckSymmetric(Matrix& X, const Extent& size, Sign sign, const std::string& key,
                    Mistakes& mistakes);

}  // namespace regretta::study
