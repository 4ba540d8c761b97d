// The `analyze` command: the regime of a family, without any simulation.
#pragma once

#include <optional>
#include <ostream>

#include "engine/study/study.h"

namespace regretta::cli {

// Writes the analysis of the study's system at θ = `at` (default: the nominal plant), as text or as
// one JSON object. Throws InputError, before writing anything, if `at` does not hold one finite
// number for each parameter or if the plant there has no optimal gain.
void Analyze(const Study& study, const std::optional<Vector>& at, bool json, std::ostream& out);

}  // namespace regretta::cli
