// The checks of each table, which the reader and `Checked` share. They also fill in the defaults
// that need no plan.
#pragma once

#include <optional>
#include <vector>

#include "engine/study/check_values.h"
#include "engine/study/mistakes.h"
#include "engine/study/study.h"
#include "engine/study/validate.h"

namespace regretta::study {

struct Sizes {
  Extent states;
  Extent inputs;
  Extent parameters;
};

// The sizes that can be told from a family, however wrong the rest of it is.
Sizes SizesOf(const Family& family, const Mistakes& mistakes);

// Returns the nominal gain K0, if the system is sound enough to have one.
std::optional<Matrix> CheckSystem(System& system, Needs needs, Mistakes& mistakes);

// All of the study but [system].
void CheckExperiment(Study& study, Needs needs, Mistakes& mistakes);

void CheckPolicies(std::vector<Policy>& policies, const Sizes& sizes, Mistakes& mistakes);

}  // namespace regretta::study
