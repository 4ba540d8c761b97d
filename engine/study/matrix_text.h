#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "engine/model/family.h"

namespace regretta::study {

// A matrix as MATLAB writes it: "[0.6 0; 0 0]". Spaces or commas part the entries, and semicolons
// or line breaks the rows. The brackets are optional, a ' after them transposes, % starts a comment
// and ... continues a row. For any other text, returns a complaint to follow the key.
std::variant<Matrix, std::string> ParseMatrixText(std::string_view text);

// The complaint about rows of unequal length, which count from 0 here.
std::string Ragged(Eigen::Index row, Eigen::Index length, Eigen::Index first_length);

}  // namespace regretta::study
