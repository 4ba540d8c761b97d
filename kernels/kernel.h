// The way into the SIMD kernel. Only plain doubles cross it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/algebra/doubling.h"
#include "kernels/noise/seed.h"
#include "kernels/outcome.h"
#include "kernels/pass.h"

namespace regretta::kernels {

// Asked every few microseconds whether to go on.
class Supervisor {
 public:
  virtual ~Supervisor() = default;
  [[nodiscard]] virtual bool Stopped() const { return false; }
  // Tells what share of the steps is done.
  virtual void Reached(double /*share*/) {}
};

// The trajectories from `first` on, of some passes, which share their noise.
struct Pack {
  const Model& model;
  const NoiseSource& noise;
  std::int64_t first;
  Supervisor& supervisor;
  int count = kLanes;  // the trajectories that are wanted; the other lanes' outcomes mean nothing
  int lane = 0;        // inside the kernel: the lane of the outcomes that belongs to `first`
};

// What is compiled in both layouts of simd.h.
struct Layout {
  // Fills an outcome for each pack and pass, in that order. `first.count` may be more than a pack,
  // and a user's policy has them all as its batch. Returns false, with the outcomes unfinished, if
  // asked to stop.
  bool (*simulate)(const Pack& first, std::span<const Pass> passes, std::span<Outcome> outcomes);
  // The functions of doubling.h.
  void (*solve_lyapunov)(int n, std::span<LyapunovProblem> problems);
  void (*solve_lqr)(const LqrProblems& problems);
  void (*solve_offsets)(const OffsetProblems& problems);
};

// The kernel, as compiled for one instruction set.
struct Kernel {
  // The layouts round differently, so the choice rests on the size alone, and never on the machine.
  [[nodiscard]] const Layout& For(int states) const { return states < 28 ? pack : single; }

  std::string_view target;
  Layout pack;
  Layout single;

  // The first draws of the pack of streams that starts at `first`.
  void (*draw)(Distribution distribution, const StreamName& first, std::span<PerLane<float>> z);
  void (*multiply)(Constant A, Constant B, double* C);
  std::vector<LearnerKind> learner_kinds;
};

// The kernels of this build that the machine can run, fastest first. Throws std::runtime_error if
// there is none.
const std::vector<Kernel>& AvailableKernels();

}  // namespace regretta::kernels
