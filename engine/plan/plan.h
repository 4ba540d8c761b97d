// A study resolved into passes, with every default chosen.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/model/information.h"
#include "engine/plan/blocks.h"
#include "engine/plan/for_each.h"
#include "engine/plan/reduction.h"
#include "engine/plan/resolved_policy.h"
#include "engine/plan/truth.h"

namespace regretta {

struct Floor {
  std::vector<double> values;  // at the pass's horizons; NaN if there is no floor
  std::string_view why_none;   // a clause, to follow "There is no floor, as "
};

// One policy on one true plant. A fixed plant is read at every horizon of the study, and one that
// shrinks with T at its own.
struct Pass {
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

  int policy = 0;            // the index in Study::policies
  int resolved = 0;          // in Plan::resolved
  int truth = 0;             // in Plan::truths
  bool exact = false;        // a held gain, whose expectations need no simulation
  bool conditional = false;  // each epoch's loss is its expectation given the epoch's start
  std::int64_t leap_after = kNever;
  std::optional<LossExpansion> expansion;  // of the control variate
  std::vector<double> shares;              // of thinning; empty: every trajectory runs to the end
  double cost = 0;                         // of an average trajectory, in nanoseconds
  double whole_cost = 0;                   // of one that runs to the end
  Floor floor;                             // if the study asks for it
};

struct Plan {
  Study study;
  Nominal nominal;
  TruthGrid grid;
  Matrix stacked_parameters;  // the θ of each plant of a stack, as columns
  Stacked recordings;         // of the noise: one, or one for each trajectory
  // If the truth shrinks with T, each of these three has the horizon as a further, last index.
  std::vector<TruePlant> truths;         // by radius and direction
  std::vector<ResolvedPolicy> resolved;  // by policy and radius
  std::vector<Pass> passes;              // by policy, radius and direction
  std::vector<Blocks> blocks;            // by policy
  // The rank test at the true plant, if the study has just one.
  std::optional<Structure> true_structure;
  std::optional<Slopes> slopes;  // at the nominal plant, if there is a use for them
  std::vector<std::string> warnings;

  [[nodiscard]] const ResolvedPolicy& PolicyOf(const Pass& pass) const {
    return resolved[pass.resolved];
  }
  [[nodiscard]] const TruePlant& TruthOf(const Pass& pass) const { return truths[pass.truth]; }
  [[nodiscard]] std::span<const Pass> PassesOf(std::size_t policy) const {
    return std::span(passes).subspan(policy * truths.size(), truths.size());
  }
  [[nodiscard]] bool AnyPolicy(auto holds) const { return std::ranges::any_of(resolved, holds); }
  // How many passes it takes to cover a curve: the horizons of one policy, radius and direction.
  [[nodiscard]] std::size_t PassesPerCurve() const {
    return grid.decay == 0 ? 1 : study.sampling.horizons.size();
  }
  // Those of the k-th pass of a curve.
  [[nodiscard]] std::span<const std::int64_t> HorizonsOf(std::size_t k) const {
    const std::span<const std::int64_t> all = study.sampling.horizons;
    return PassesPerCurve() == 1 ? all : all.subspan(k, 1);
  }
  // Whether an epoch may be leapt before that horizon is read.
  [[nodiscard]] bool Leaps(const Pass& pass, std::int64_t horizon) const;
  // The rank test behind the attribute `regime`: the true plant's if that is given as matrices or
  // there is no model, and otherwise the nominal plant's.
  [[nodiscard]] const Structure& ReportedStructure() const;
};

// Both throw InputError for a study past the limits or too large for this machine's memory, and the
// second for one with mistakes. They work on all the threads of the caller's oneTBB arena.
[[nodiscard]] Plan MakePlan(CheckedStudy checked, const PlanObserver& observer = {});
[[nodiscard]] Plan MakePlan(Study study, const PlanObserver& observer = {});

// The noise, and a pass that is not thinned, as views into the plan, which must outlive them.
[[nodiscard]] kernels::NoiseSource KernelNoise(const Plan& plan);
[[nodiscard]] kernels::Pass KernelPass(const Plan& plan, const Pass& pass);

}  // namespace regretta
