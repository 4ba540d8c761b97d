// A true plant that changes in time.
//
// The best gains come from the Riccati recursion, run backward from the last plant's stationary P:
//   S_t = R + B_t'P_{t+1}B_t,   K_t = S_t⁻¹B_t'P_{t+1}A_t,   P_t = Q + A_t'P_{t+1}(A_t − B_t K_t).
// Each step of a ramp gets a row, and so does each step before a change until K_t is stationary to
// round-off. One row serves all the steps before those.
#pragma once

#include "engine/plan/truth.h"

namespace regretta {

// Gives a truth that starts as its one plant the study's changes: its rows, its start value and its
// horizon offsets. Throws InputError for a plant that has no optimal gain, and for a schedule that
// is too large for this machine's memory.
void ApplyChanges(const Study& study, const Nominal& nominal, TruePlant& truth);

}  // namespace regretta
