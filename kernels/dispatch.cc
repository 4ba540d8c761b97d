// Compiles the kernel once for each target, and lists those that the machine can run.
#include <algorithm>

#include "kernels/kernel.h"
#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dispatch.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/algebra/batch-inl.h"
#include "kernels/rollout/simulate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

void DrawFirst(Distribution distribution, const StreamName& first, std::span<PerLane<float>> z) {
  Stream stream(distribution, first, 1, std::ssize(z));
  for (auto next = z.begin(); next != z.end();) {
    const Chunk<float> chunk = stream.Take(z.end() - next);
    next = std::copy_n(chunk.z, chunk.steps, next);
  }
}

std::span<const LearnerKind> Kinds() { return Learners::kKinds; }

Kernel Entry(std::string_view target) {
  return {target, Simulate, DrawFirst, SolveRiccatiPack, SolveLyapunovPack, Kinds};
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regretta::kernels {
namespace {

// The compiler is asked, as Highway 1.0's own library takes 4 ms to load.
bool MachineRuns(std::string_view target) {
#if HWY_ARCH_X86
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  if (target == "avx2") return avx2;
  if (target == "avx512") {
    return avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw");
  }
#endif
  return target == "scalar" || (target == "neon" && HWY_ARCH_ARM_A64);
}

std::vector<Kernel> FindKernels() {
  std::vector<Kernel> kernels;
  for (const std::string_view target : {"avx512", "avx2", "neon", "scalar"}) {
    const auto entry = REGRETTA_COMPILED_FOR(target, Entry);
    if (entry != nullptr && MachineRuns(target)) kernels.push_back(entry(target));
  }
  return kernels;
}

template <class Problem>
void SolveInPacks(void (*solve)(int, std::span<Problem>), int n, std::span<Problem> problems) {
  for (std::size_t first = 0; first < problems.size(); first += kLanes) {
    solve(n, problems.subspan(first, std::min<std::size_t>(kLanes, problems.size() - first)));
  }
}

}  // namespace

const std::vector<Kernel>& AvailableKernels() {
  static const std::vector<Kernel> kernels = FindKernels();
  return kernels;
}

void SolveRiccati(int n, std::span<RiccatiProblem> problems) {
  SolveInPacks(AvailableKernels().front().solve_riccati, n, problems);
}

void SolveLyapunov(int n, std::span<LyapunovProblem> problems) {
  SolveInPacks(AvailableKernels().front().solve_lyapunov, n, problems);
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
