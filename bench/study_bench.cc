// Updates and whole studies through the C++ API, on one thread and without a results file.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>

#include "engine/api/run.h"
#include "engine/study/read.h"

namespace regretta {
namespace {

// A dense plant with half as many inputs as states, and four dense parameters.
Study DenseStudy(int n) {
  std::mt19937_64 bits(n);
  std::normal_distribution<double> normal;
  const auto random = [&](int cols, double scale) {
    return Matrix(Matrix::NullaryExpr(n, cols, [&] { return scale * normal(bits); }));
  };
  const int m = (n + 1) / 2;
  Study study;
  Family& family = study.system.family;
  family = {{random(n, 0.9 / std::sqrt(n)), random(m, 1)},
            {},
            Matrix::Identity(n, n),
            Matrix::Identity(m, m)};
  for (int i = 0; i < 4; ++i) family.parameters.push_back({random(n, 0.4 / n), random(m, 0.4 / n)});
  study.truth = {Truth::Spread{1}, {0.5}, 0.25};
  Policy& fce = study.policies.emplace_back();
  fce.kind = "fce";
  fce.first_epoch = std::max(32, 4 * n);
  fce.rho_max = 0.2;
  fce.matrix_radius = 0.75;
  return study;
}

void Time(benchmark::State& state, const Study& study, const char* unit, double per_trajectory) {
  RunOptions options;
  options.threads = 1;
  while (state.KeepRunning()) benchmark::DoNotOptimize(Run(study, options));
  state.counters[unit] = {per_trajectory * static_cast<double>(study.sampling.trajectories),
                          benchmark::Counter::kIsIterationInvariantRate};
}

// Epochs so short that their steps cost little beside the update that ends each.
void Updates(benchmark::State& state, const char* kind) {
  constexpr int kEpochs = 64;
  const int n = static_cast<int>(state.range(0));
  Study study = DenseStudy(n);
  Policy& policy = study.policies[0];
  policy = {};
  policy.kind = kind;
  policy.first_epoch = 2 * n + 2;
  policy.growth = 1.0;
  policy.rho_max = 0.2;
  study.sampling.horizons = {*policy.first_epoch * (kEpochs + 1)};
  study.sampling.trajectories = std::max(16, 16384 / (n * n));
  Time(state, study, "updates", kEpochs);
}

void Dense(benchmark::State& state) {
  const int n = static_cast<int>(state.range(0));
  Study study = DenseStudy(n);
  study.sampling.horizons = {16384};
  study.sampling.trajectories = std::max(16, 16384 / (n * n));
  Time(state, study, "steps", 16384);
}

void Paper(benchmark::State& state) {
  Study study = ReadStudy(REGRETTA_SOURCE_DIR "/configs/paper/identifiable.toml");
  study.sampling.trajectories = state.range(0);
  study.sampling.floor = false;
  const auto& horizons = study.sampling.horizons;
  Time(state, study, "steps", std::reduce(horizons.begin(), horizons.end(), 0.0));
}

// The policies below do next to nothing, so they time the way in and out of the kernel.
class HeldEpochs final : public EpochPolicy {
  void Start(const BatchAction& first) override { std::ranges::fill(first.gain, 0); }
  void Update(const BatchData& /*data*/, const BatchAction& next) override { Start(next); }
};

class NoInput final : public StepPolicy {
  void Act(std::int64_t /*t*/, std::span<const double> /*x*/, std::span<double> /*u*/) override {}
};

class NoFeedback final : public CustomPolicy {
  Action Start() override { return {Matrix::Zero(2, 4), 0, {}}; }
  Action Update(const Observation& /*observation*/) override { return Start(); }
};

template <class Kind, class Factory>
void Custom(benchmark::State& state, const Kind& /*kind*/, Factory Policy::*factory) {
  constexpr std::int64_t kHorizon = 4096;
  Study study = DenseStudy(4);
  study.system.family.nominal.A /= 2;  // so that it is stable without feedback
  Policy& policy = study.policies[0] = {};
  policy.kind = "custom";
  policy.*factory = [](const auto&) { return std::make_unique<Kind>(); };
  study.sampling.horizons = {kHorizon};
  study.sampling.trajectories = 4096;
  Time(state, study, "steps", kHorizon);
}

BENCHMARK_CAPTURE(Custom, EpochPolicy, HeldEpochs(), &Policy::epoch_policy);
BENCHMARK_CAPTURE(Custom, CustomPolicy, NoFeedback(), &Policy::custom);
BENCHMARK_CAPTURE(Custom, StepPolicy, NoInput(), &Policy::step_policy);
BENCHMARK_CAPTURE(Updates, fce, "fce")
    ->RangeMultiplier(2)
    ->Range(1, 64)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Updates, pooled_fce, "pooled_fce")->Arg(2)->Arg(8)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Updates, ce, "ce")->Arg(2)->Arg(8)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Updates, thompson, "thompson")->Arg(2)->Arg(8)->Unit(benchmark::kMillisecond);
BENCHMARK(Dense)->RangeMultiplier(2)->Range(1, 64)->Unit(benchmark::kMillisecond);
BENCHMARK(Paper)->Arg(20)->Arg(8192)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace regretta
