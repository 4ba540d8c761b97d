// These functions read a study, check it, and fill in the defaults that need no plan. A study that
// was built in code goes through them too, with no key stated.
#pragma once

#include "engine/study/limits.h"
#include "engine/study/matrices.h"
#include "engine/study/read.h"

namespace regretta::study {

struct Sizes {
  Extent states{"state", kMaxStates};
  Extent inputs{"input", kMaxInputs};
  Extent parameters{"parameter"};

  [[nodiscard]] Shape A() const { return {states, states, Shape::kDiagonal}; }
  [[nodiscard]] Shape B() const { return {states, inputs, Shape::kColumn}; }
  [[nodiscard]] Shape gain() const { return {inputs, states, Shape::kRow}; }
};

inline bool NamesPlant(const Entry& table) {
  return table["A"].mentioned() || table["B"].mentioned();
}

// The stacks in [truth]. It comes first, as the true plant gives the sizes if there is no model.
void ReadStacks(const Entry& table, Truth& truth);

// [system], and the nominal plant's regulator. Returns the sizes that errors have not hidden.
Sizes ReadSystem(const Entry& top, CheckedStudy& checked, Needs needs);

void ReadTruth(const Entry& table, Study& study, const Sizes& sizes, Needs needs);

// [noise], [truth] and [study].
void ReadExperiment(const Entry& top, Study& study, const Sizes& sizes, Needs needs);

// [[policy]], with its sweeps expanded.
void ReadPolicies(const Entry& tables, Study& study, const Sizes& sizes, bool needs_code);

}  // namespace regretta::study
