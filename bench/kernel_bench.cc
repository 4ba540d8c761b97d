// The kernel's parts on each target that the machine has, beside the machine's own limit.
#include <benchmark/benchmark.h>

#include <string>

#include "kernels/kernel.h"

#include "kernels/noise/normals-inl.h"
#include "kernels/steps/pack_steps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

void CountRate(benchmark::State& state, const char* name, double per_iteration) {
  state.counters[name] = {per_iteration, benchmark::Counter::kIsIterationInvariantRate};
}

// Twelve independent chains of multiply-adds, which touch no memory.
void Peak(benchmark::State& state) {
  constexpr int kChains = 12;
  constexpr int kRounds = 4096;
  double factor = 0.5;
  benchmark::DoNotOptimize(factor);
  const Register half = hn::Set(Doubles(), factor);
  while (state.KeepRunning()) {
    Register chain[kChains];
    for (int c = 0; c < kChains; ++c) chain[c] = hn::Set(Doubles(), c);
    for (int round = 0; round < kRounds; ++round) {
      for (Register& each : chain) each = hn::MulAdd(each, half, half);
    }
    double total = 0;
    for (const Register& each : chain) total += hn::GetLane(each);
    benchmark::DoNotOptimize(total);
  }
  CountRate(state, "multiply_adds", kChains * kRounds * kWidth);
}

void Noise(benchmark::State& state, Law law) {
  Stream stream({law, 5}, {}, 1, std::int64_t{1} << 62);
  while (state.KeepRunning()) benchmark::DoNotOptimize(stream.Take(ChunkSteps(1)).z);
  CountRate(state, "draws", ChunkSteps(1) * kLanes);
}

// The recursion and its sums in the pack layout, on noise that is already drawn.
void Steps(benchmark::State& state) {
  const int n = static_cast<int>(state.range(0));
  Stream stream({}, {}, n, ChunkSteps(n));
  const Chunk<float> noise = stream.Take(ChunkSteps(n));
  const Matrix H = 0.1 / n * StandardNormals({}, n, n);
  Stepper stepper(H, Matrix::Zero(n, 1), Clock::kCommon);
  while (state.KeepRunning()) stepper.Run(noise, {}, !NoLane());
  benchmark::DoNotOptimize(stepper.Gram().data);
  CountRate(state, "steps", noise.steps * kLanes);
}

void RegisterFor(const std::string& target) {
  benchmark::RegisterBenchmark(("peak/" + target).c_str(), Peak);
  for (const LawName& each : kLaws) {
    if (each.law == Law::kRecorded) continue;
    benchmark::RegisterBenchmark(("noise/" + target + "/").append(each.name).c_str(), Noise,
                                 each.law);
  }
  auto* steps = benchmark::RegisterBenchmark(("rollout/" + target).c_str(), Steps);
  for (const int n : {1, 2, 3, 4, 5, 6, 8, 12, 16, 23}) steps->Arg(n);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();

namespace regretta::kernels::REGRETTA_SIMD {

// This runs at start-up on any machine, so it stands outside the instruction set.
const bool registered = [] {
  for (const Kernel& kernel : AvailableKernels()) {
    if (kernel.target == REGRETTA_TARGET_NAME) RegisterFor(REGRETTA_TARGET_NAME);
  }
  return true;
}();

}  // namespace regretta::kernels::REGRETTA_SIMD
