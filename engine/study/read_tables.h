// Each table of the file, turned into its struct. These judge how a value is written, and leave
// what it says to check.h.
#pragma once

#include <vector>

#include "engine/study/check.h"
#include "engine/study/study.h"
#include "engine/study/value.h"

namespace regretta::study {

// Also checks the system, because `invisible = true` needs its nominal gain.
System ReadSystem(const Value& table, Needs needs);

Noise ReadNoise(const Value& table, const Sizes& sizes);
Truth ReadTruth(const Value& table, const Sizes& sizes);
Sampling ReadSampling(const Value& table);
std::vector<Policy> ReadPolicies(const Value& tables, const Sizes& sizes);

}  // namespace regretta::study
