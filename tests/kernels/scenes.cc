#include "tests/kernels/scenes.h"

#include <array>
#include <bit>

#include "tests/kernels/plain.h"

namespace regretta::kernels {
namespace {

// Sizes up to 2 or 4 are fused, those up to 8 staged, and larger ones or exploration tiled.
constexpr auto kScenes = std::to_array<Scene>({
    {.name = "fce_1", .states = 1},
    {.name = "fce_2"},
    {.name = "fce_3", .states = 3, .law = Law::kUniform},
    {.name = "fce_4", .states = 4, .law = Law::kLaplace},
    {.name = "fce_5", .states = 5},
    {.name = "fce_8", .states = 8},
    {.name = "fce_11", .states = 11},
    {.name = "fce_singular", .states = 4, .law = Law::kRademacher, .first_epoch = 3},
    {.name = "fce_recorded", .states = 3, .law = Law::kRecorded},
    {.name = "fce_reduced", .reduced = true},
    {.name = "fce_leap", .leaps = true},
    {.name = "held", .states = 6, .learner = "", .explores = true},
    {.name = "pooled_fce", .states = 3, .learner = "pooled_fce"},
    {.name = "pooled_fce_kronecker", .states = 3, .learner = "pooled_fce", .kronecker = true},
    {.name = "ce", .learner = "ce", .explores = true},
    {.name = "ce_kronecker", .states = 7, .learner = "ce", .explores = true, .kronecker = true},
    {.name = "ce_leap", .states = 3, .learner = "ce", .explores = true, .leaps = true},
    {.name = "thompson", .states = 4, .learner = "thompson"},
    {.name = "thompson_kronecker", .states = 3, .learner = "thompson", .kronecker = true},
});

// The numbers behind a scene. P0 is far from the solution that it stands for, so that every bit of
// the doubling which corrects it reaches the gain.
class Stage {
 public:
  explicit Stage(const Scene& scene) : scene_(scene) {
    if (n_ > 1) {
      L_(1, 0) = 0.25;
      L_inverse_(1, 0) = -1;
    }
    A_ = L_inverse_ * (F0_ + B0_ * K0_ + Random(n_, n_, unit_ / 4)) * L_ +
         Plain::Diagonal(n_, n_, scene.drift);
    B_ = L_inverse_ * (B0_ + Random(n_, m_, unit_ / 4));
    for (std::int64_t j = 0, start = 0; j < 4; start += epochs_[j++].steps) {
      const std::int64_t steps = scene.first_epoch << (scene.leaps ? 3 * j : j);
      epochs_.push_back({start, steps + j, scene.explores ? 0.5 / (1 << j) : 0});
    }
  }

  [[nodiscard]] Model model() const {
    const Basis basis = scene_.kronecker ? Basis{d_, d_, {}, row_space_.view()}
                                         : Basis{d_, d_ - 1, directions_.view(), {}};
    return {Q_.view(),  R_.view(), B0_.view(),        P0_.view(), K0_.view(),
            F0_.view(), L_.view(), L_inverse_.view(), x0_.view(), basis};
  }

  [[nodiscard]] NoiseSource noise() const { return {{scene_.law}, samples_.view(), 2026}; }

  [[nodiscard]] Cell cell(const Kernel& kernel) const {
    Cell cell;
    cell.truth = {A_.view(), B_.view(), Q_.view(), K0_.view(), R_.view(), theta_.view()};
    for (const LearnerKind& kind : kernel.learner_kinds()) {
      if (kind.name == scene_.learner) cell.controller.kind = &kind;
    }
    cell.controller.tuning.c_rho = 1;
    cell.controller.tuning.rho_max = 0.375;
    cell.controller.tuning.matrix_radius = 1;
    cell.controller.first_gain = cell.controller.warmup_gain = first_gain_.view();
    if (scene_.explores) cell.controller.warmup = {0, 21, 1};
    cell.epochs = epochs_;
    cell.depth = static_cast<int>(epochs_.size());
    if (scene_.leaps) cell.first_leap = 1;
    cell.conditional = scene_.reduced;
    if (scene_.reduced) {
      cell.control_variate = {left_inverse_.view(), gradient_.view(), hessian_.view(),
                              bias_.view(),         Q_.view(),        weights_};
    }
    return cell;
  }

 private:
  Plain Random(int rows, int cols, double scale) {
    return Plain::Dyadic(rows, cols, scale, random_);
  }

  const Scene& scene_;
  int n_ = scene_.states;
  int m_ = 1 + n_ / 3;
  int d_ = scene_.kronecker ? n_ * n_ : 3;
  double unit_ = 1.0 / std::bit_ceil(2U + n_ / 2);
  PlainSfc32 random_ = SeededSfc32(n_);
  Plain Q_ = Plain::Diagonal(n_, n_, 1);
  Plain R_ = Plain::Diagonal(m_, m_, 1);
  Plain P0_ = Plain::Diagonal(n_, n_, 16);
  Plain L_ = Plain::Diagonal(n_, n_, 0.5);
  Plain L_inverse_ = Plain::Diagonal(n_, n_, 2);
  Plain F0_ = Random(n_, n_, unit_);
  Plain B0_ = Random(n_, m_, 1);
  Plain K0_ = Random(m_, n_, unit_ / 2);
  Plain first_gain_ = K0_ + Random(m_, n_, unit_ / 4);
  Plain x0_ = Random(n_, 1, 2);
  Plain theta_ = Random(d_, 1, 0.125);
  Plain directions_ = Random(d_, n_*(n_ + m_), unit_);
  Plain row_space_ = Plain::Diagonal(n_, n_ + m_, 1);
  Plain samples_ = Random(1000, n_, 2);
  Plain left_inverse_ = Random(2, n_* n_, 1);
  Plain gradient_ = Random(2, 1, 0.125);
  Plain hessian_ = Plain::Diagonal(2, 2, 0.25);
  Plain bias_ = Random(2, m_* n_, 1);
  std::array<double, 4> weights_{0, 0.5, 0.75, 1};
  Plain A_;
  Plain B_;
  std::vector<Epoch> epochs_;
};

}  // namespace

std::span<const Scene> Scenes() { return kScenes; }

std::vector<PerLane<double>> Play(const Kernel& kernel, const Scene& scene, std::int64_t first,
                                  int companions, Supervisor&& supervisor) {
  const Stage stage(scene);
  std::vector<Cell> cells(companions + 1, stage.cell(kernel));
  for (int c = 0; c < companions; ++c) cells[c].depth = 1 + c % 3;
  std::vector<Outcome> outcomes(cells.size());
  if (!kernel.simulate({stage.model(), stage.noise(), first, supervisor}, cells, outcomes)) {
    return {};
  }
  const Outcome& outcome = outcomes.back();
  std::vector numbers{outcome.end_value, outcome.riccati_failures, outcome.unstable_epochs};
  for (const EpochOutcome& epoch : outcome.epochs) {
    numbers.insert(numbers.end(), {epoch.loss, epoch.visible_error, epoch.parameter_error,
                                   epoch.gain_error, epoch.projected});
  }
  return numbers;
}

std::uint64_t HashOfBits(std::span<const PerLane<double>> numbers) {
  std::uint64_t hash = 0;
  for (const PerLane<double>& lanes : numbers) {
    for (const double number : lanes) {
      hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(number)) * 0x9E3779B97F4A7C15;
    }
  }
  return hash;
}

}  // namespace regretta::kernels
