#pragma once

#include <cstdint>

#include "engine/study/study.h"

namespace regretta {

// Which tables must be there: [system] alone to analyze a family, or all that a run takes. A table
// that is there is checked either way.
enum class Needs : std::uint8_t { kSystem, kEverything };

// The study with its empty defaults filled in (x0, W, the zero matrices of parameters, and the
// names of parameters and policies), its horizons sorted, and Q, R and W exactly symmetric.
// Throws InputError with every mistake. What depends on the plan is left to it: the number of
// epochs, the number of cells when the directions are not listed or counted, and the memory.
Study Checked(Study study, Needs needs = Needs::kEverything);

}  // namespace regretta
