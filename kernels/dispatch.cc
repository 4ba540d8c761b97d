// Compiles the kernel once for each target, and lists those that the machine can run.
#include <algorithm>

#include "kernels/kernel.h"
#include "kernels/single.h"
#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dispatch.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/layout-inl.h"
#include "kernels/rollout/custom-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

void DrawFirst(Distribution distribution, const StreamName& first, std::span<PerLane<float>> z) {
  Stream stream(distribution, first, 1, std::ssize(z));
  for (auto next = z.begin(); next != z.end();) {
    const Chunk<float> chunk = stream.Take(z.end() - next);
    next = std::copy_n(chunk.z, chunk.steps, next);
  }
}

Kernel Entry(std::string_view target) {
  return {target,        ThisLayout(), SingleLayout(target), SimulateEpochs,
          SimulateSteps, DrawFirst,    Learners::Kinds};
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regretta::kernels {
namespace {

// Only x86 has targets that a machine may lack.
bool MachineRuns([[maybe_unused]] std::string_view target) {
#if HWY_ARCH_X86
  if (target == "avx512") return (hwy::SupportedTargets() & HWY_AVX3) != 0;
  if (target == "avx2") return (hwy::SupportedTargets() & HWY_AVX2) != 0;
#endif
  return true;
}

std::vector<Kernel> FindKernels() {
  std::vector<Kernel> kernels;
  for (const std::string_view target : {"avx512", "avx2", "neon", "scalar"}) {
    const auto entry = REGRETTA_COMPILED_FOR(target, Entry);
    if (entry != nullptr && MachineRuns(target)) kernels.push_back(entry(target));
  }
  return kernels;
}

// Most calls bring too few problems to fill a pack, so the single layout pays off sooner.
const Layout& ForFewProblems(int n) {
  const Kernel& kernel = AvailableKernels().front();
  return n < 16 ? kernel.pack : kernel.single;
}

}  // namespace

const std::vector<Kernel>& AvailableKernels() {
  static const std::vector<Kernel> kernels = FindKernels();
  return kernels;
}

void SolveRiccati(int n, std::span<RiccatiProblem> problems) {
  ForFewProblems(n).solve_riccati(n, problems);
}

void SolveLyapunov(int n, std::span<LyapunovProblem> problems) {
  ForFewProblems(n).solve_lyapunov(n, problems);
}

void SolveLqr(const LqrProblems& problems) {
  AvailableKernels().front().For(problems.states).solve_lqr(problems);
}

std::span<const LearnerKind> LearnerKinds() { return AvailableKernels().front().learner_kinds(); }

const LearnerKind* FindLearnerKind(std::string_view name) {
  const std::span<const LearnerKind> kinds = LearnerKinds();
  const auto found = std::find_if(kinds.begin(), kinds.end(),
                                  [&](const LearnerKind& kind) { return kind.name == name; });
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace regretta::kernels
#endif
