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

std::vector<Kernel> FindKernels() {
  std::vector<Kernel> kernels;
  const auto offer = [&](std::string_view name, bool runs, Kernel (*entry)(std::string_view)) {
    if (runs && entry != nullptr) kernels.push_back(entry(name));
  };
  const auto supported = hwy::SupportedTargets();
  offer("avx512", (supported & HWY_AVX3) != 0, HWY_CHOOSE_AVX3(Entry));
  offer("avx2", (supported & HWY_AVX2) != 0, HWY_CHOOSE_AVX2(Entry));
  offer("neon", (supported & HWY_NEON) != 0, HWY_CHOOSE_NEON(Entry));
  offer("scalar", true, HWY_CHOOSE_FALLBACK(Entry));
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
