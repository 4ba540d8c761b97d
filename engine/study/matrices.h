// These work like Entry::Read, for matrices and vectors. An empty one is one that was left out.
#pragma once

#include "engine/study/entry.h"

namespace regretta::study {

// How many states, inputs or parameters there are.
struct Extent {
  std::string_view unit = {};
  Eigen::Index limit = std::numeric_limits<int>::max();
  std::optional<Eigen::Index> count = {};  // empty: any count will do, or an error has hidden it

  [[nodiscard]] bool Fits(Eigen::Index size) const { return count.value_or(size) == size; }
};

struct Shape {
  enum Flat : std::uint8_t { kDiagonal, kColumn, kRow };

  Extent rows;
  Extent columns;
  Flat flat = kDiagonal;  // what a flat list stands for; a diagonal also means a square matrix

  // The multiple of I in this shape, which guesses a size that is not known.
  [[nodiscard]] Matrix Multiple(double multiple) const;
};

bool ReadMatrix(const Entry& entry, Matrix& X, const Shape& shape);
bool ReadMatrix(const Entry& entry, std::optional<Matrix>& X, const Shape& shape);

// For a key that may hold a list of matrices. If it does, it reads as the first of them from now
// on, whose shape ReadMatrix can check. Returns whether the stack holds any.
bool ReadStack(const Entry& entry, Stacked& stack);

// A flat list, or a matrix of one row or one column. A lone 0 fits any size.
bool ReadVector(const Entry& entry, Vector& v, const Extent& size);

// For Q, R and W, which must be there. Round-off, even of single precision, is removed.
bool ReadSemidefinite(const Entry& entry, Matrix& X, const Extent& size);

}  // namespace regretta::study
