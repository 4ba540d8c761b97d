// Calls of Kernel::simulate that are built by hand, from numbers that every machine holds exactly.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/kernel.h"

namespace regretta::kernels {

struct KernelTestCase {
  std::string_view name;
  int states = 2;
  std::string_view learner = "fce";  // empty: the gain is held
  Law law = Law::kGaussian;
  bool explores = false;  // with a warm-up too
  bool kronecker = false;
  bool leaps = false;
  bool reduced = false;
  bool triggered = false;
  bool guarded = false;
  bool coloured = false;  // neither the steps nor the doublings are in the usual coordinates
  bool doubles = false;   // no gain is found by cyclic reduction
  bool changes = false;   // the true plant
  bool single = false;    // the layout
  std::int64_t first_epoch = 40;
  double drift = 0;  // added to the diagonal of the true A
};

std::span<const KernelTestCase> TestCases();

// The readings and the epochs, for the pack that starts at trajectory `first`. The pass runs behind
// `companions` others that share its noise. Empty if the supervisor stopped it.
std::vector<PerLane<double>> Simulate(const Kernel& kernel, const KernelTestCase& test_case,
                                      std::int64_t first = 0, int companions = 0,
                                      Supervisor&& supervisor = {});

std::uint64_t HashOfBits(std::span<const PerLane<double>> numbers);

}  // namespace regretta::kernels
