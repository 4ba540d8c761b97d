// Lists the instruction sets that were compiled and that the machine can run.
#include <hwy/targets.h>

#include <algorithm>
#include <stdexcept>

#include "kernels/algebra/multiply.h"
#include "kernels/kernel.h"

// Simd.cmake defines REGRETTA_TARGETS as REGRETTA_TARGET(avx512) REGRETTA_TARGET(avx2) ...
namespace regretta::kernels {

#define REGRETTA_TARGET(name)            \
  namespace name##_pack {                \
    void AddEntryPoints(Kernel& kernel); \
  }                                      \
  namespace name##_single {              \
    void AddEntryPoints(Kernel& kernel); \
  }
REGRETTA_TARGETS
#undef REGRETTA_TARGET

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
#define REGRETTA_TARGET(name)                      \
  if (MachineRuns(#name)) {                        \
    kernels.emplace_back().target = #name;         \
    name##_pack::AddEntryPoints(kernels.back());   \
    name##_single::AddEntryPoints(kernels.back()); \
  }
  REGRETTA_TARGETS
#undef REGRETTA_TARGET
  if (!kernels.empty()) return kernels;
  throw std::runtime_error(
      "This copy of Regretta was built for another machine's processor. Build it again with "
      "REGRETTA_SIMD=all.");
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

void SolveLyapunov(int n, std::span<LyapunovProblem> problems) {
  ForFewProblems(n).solve_lyapunov(n, problems);
}

void SolveLqr(const LqrProblems& problems) {
  const int n = problems.states;
  (problems.few ? ForFewProblems(n) : AvailableKernels().front().For(n)).solve_lqr(problems);
}

void SolveOffsets(const OffsetProblems& problems) {
  const int n = problems.states;
  (problems.few ? ForFewProblems(n) : AvailableKernels().front().For(n)).solve_offsets(problems);
}

void Multiply(Constant A, Constant B, double* C) { AvailableKernels().front().multiply(A, B, C); }

std::span<const LearnerKind> LearnerKinds() { return AvailableKernels().front().learner_kinds; }

const LearnerKind* FindLearnerKind(std::string_view name) {
  const std::span<const LearnerKind> kinds = LearnerKinds();
  const auto found = std::find_if(kinds.begin(), kinds.end(),
                                  [&](const LearnerKind& kind) { return kind.name == name; });
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace regretta::kernels
