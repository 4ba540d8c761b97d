// Matrices and vectors, in each of the ways that a file may write them. A result is empty if the
// key is left out or cannot be read. Its shape is for the checks to judge.
#pragma once

#include <cstdint>

#include "engine/model/family.h"
#include "engine/study/check_values.h"
#include "engine/study/value.h"

namespace regretta::study {

// What a flat list stands for.
enum class FlatList : std::uint8_t { kDiagonal, kColumn, kRow };

// A lone number is that multiple of I, in the size that the extents give.
Matrix ReadMatrix(const Value& value, FlatList flat, const Extent& rows, const Extent& columns);

// A number, a flat list, or a matrix of one row or one column.
Vector ReadVector(const Value& value);

}  // namespace regretta::study
