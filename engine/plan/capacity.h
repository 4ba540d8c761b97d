// The limits that only a plan can test. Each function throws InputError.
#pragma once

#include <cstddef>
#include <span>

#include "engine/study/study.h"
#include "kernels/cell.h"

namespace regretta {

void RequireFewEpochs(const Study& study, int policy, std::span<const kernels::Epoch> epochs);

// Tests the number of cells, and the memory that they need if each has this many epochs.
void RequireRoom(const Study& study, std::size_t directions, std::size_t epochs);

}  // namespace regretta
