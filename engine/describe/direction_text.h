// Parameter directions in the user's own names, such as "mass - 0.25 damping".
#pragma once

#include <string>
#include <vector>

#include "engine/model/family.h"

namespace regretta {

// The terms of v in the order of the parameters. Of a long sum, only the largest few are written.
[[nodiscard]] std::string DescribeDirection(const Vector& v, const std::vector<std::string>& names);

// A line for each of the first few vectors of a basis of the span of `basis`, and one that counts
// the rest. The basis is in reduced echelon form, which mixes fewer parameters than an orthonormal
// one.
[[nodiscard]] std::vector<std::string> DescribeSubspace(const Matrix& basis,
                                                        const std::vector<std::string>& names);

}  // namespace regretta
