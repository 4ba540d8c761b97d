#include "tests/kernels/test_cases.h"

#include <array>
#include <bit>

#include "tests/kernels/plain.h"

namespace regretta::kernels {
namespace {

// Sizes up to 2 or 4 are fused, those up to 8 staged, and larger ones tiled.
constexpr auto kTestCases = std::to_array<KernelTestCase>({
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
    {.name = "fce_coloured", .states = 3, .coloured = true, .doubles = true},
    {.name = "fce_doubling_2", .doubles = true},
    {.name = "fce_doubling_9", .states = 9, .doubles = true},
    {.name = "fce_guarded", .guarded = true},
    {.name = "ce_triggered", .states = 3, .learner = "ce", .explores = true, .triggered = true},
    {.name = "ce_triggered_leap",
     .states = 3,
     .learner = "ce",
     .explores = true,
     .leaps = true,
     .triggered = true,
     .first_epoch = 400},
    {.name = "fce_triggered_leap",
     .leaps = true,
     .triggered = true,
     .coloured = true,
     .single = true,
     .first_epoch = 100},
    {.name = "ce_guarded",
     .states = 5,
     .learner = "ce",
     .explores = true,
     .triggered = true,
     .guarded = true,
     .single = true},
    {.name = "dual", .states = 3, .learner = "dual", .coloured = true},
    {.name = "dual_kronecker", .learner = "dual", .kronecker = true},
    {.name = "irlqr", .states = 3, .learner = "irlqr", .kronecker = true, .triggered = true},
    {.name = "laglq", .learner = "laglq", .kronecker = true, .triggered = true},
    {.name = "ofu", .learner = "ofu", .kronecker = true, .first_epoch = 10},
    {.name = "ce_13", .states = 13, .learner = "ce", .explores = true, .coloured = true},
    {.name = "ce_triggered_12", .states = 12, .learner = "ce", .explores = true, .triggered = true},
    {.name = "ce_changing", .states = 9, .learner = "ce", .explores = true, .changes = true},
    {.name = "ce_triggered_changing", .learner = "ce", .triggered = true, .changes = true},
    {.name = "fce_26", .states = 26, .single = true},
    {.name = "ce_25", .states = 25, .learner = "ce", .explores = true, .single = true},
    {.name = "irlqr_9",
     .states = 9,
     .learner = "irlqr",
     .kronecker = true,
     .triggered = true,
     .single = true},
});

// The numbers behind a test case. P0 is far from the solution that it stands for, so that every bit
// of the doubling which corrects it reaches the gain.
class Inputs {
 public:
  explicit Inputs(const KernelTestCase& test_case) : case_(test_case) {
    if (n_ > 1) {
      L_(1, 0) = 0.25;
      L_inverse_(1, 0) = -1;
    }
    F_ = L_inverse_ * (F0_ + Random(n_, n_, unit_ / 4)) * L_ +
         Plain::Diagonal(n_, n_, test_case.drift);
    B_ = L_inverse_ * (B0_ + Random(n_, m_, unit_ / 4));
    if (test_case.changes) {
      for (const double until : {50, 51, 52, 300}) AddPlant(until);
    }
    AddPlant(kUnlimited);
    schedule_ = {.first_epoch = test_case.first_epoch,
                 .growth = test_case.triggered ? Schedule::Growth::kDeterminant
                                               : Schedule::Growth::kGeometric,
                 .ratio = test_case.leaps ? 8.0 : 2.0,
                 .exploration_std = test_case.explores ? 0.5 : 0,
                 .exploration_decay = 0};
    const std::int64_t horizon = test_case.first_epoch * (test_case.leaps ? 500 : 14);
    horizons_ = {horizon / 3, horizon};
    epochs_ = schedule_.EpochsUntil(horizon, 4);
    for (const char* name : {"c_rho", "matrix_radius", "scale", "penalty"})
      options_.values[name] = 1.0;
    for (const char* name : {"g1", "g2", "beta", "ellipsoid"}) options_.values[name] = 0.125;
    options_.values["pool"] = true;
    options_.values["ridge"] = 4.0;
  }

  [[nodiscard]] Model model() const {
    const Basis basis = case_.kronecker ? Basis{d_, d_, 0, {}, row_space_.view()}
                                        : Basis{d_, d_ - 1, 0, directions_.view(), {}};
    const DoublingFrame frame{
        case_.coloured ? Coordinates{L_inverse_.view(), L_.view()} : Coordinates(), Q_.view(),
        P0_.view()};
    const InverseWeights inverse_weights =
        case_.doubles ? InverseWeights() : InverseWeights{Q_.view(), R_.view()};
    return {Q_.view(),         R_.view(),       B0_.view(), K0_.view(),      F0_.view(), W_.view(),
            W_inverse_.view(), W_floor_.view(), frame,      inverse_weights, basis};
  }

  [[nodiscard]] NoiseSource noise() const { return {{case_.law}, samples_.view(), 2026}; }

  [[nodiscard]] Pass pass(const Kernel& kernel) const {
    Pass pass;
    pass.truth = {.coordinates = {L_inverse_.view(), L_.view()},
                  .W = Q_.view(),
                  .Q = Q_.view(),
                  .R = R_.view(),
                  .x0 = x0_.view(),
                  .noise_factor = case_.coloured ? L_.view() : Constant(),
                  .plants = plants_.view()};
    PolicySettings& policy = pass.policy;
    for (const LearnerKind& kind : kernel.learner_kinds) {
      if (kind.name == case_.learner) policy.kind = &kind;
    }
    policy.options = &options_;
    policy.rho_max = 0.375;
    if (policy.kind != nullptr && policy.kind->cautious) policy.prior = prior();
    policy.prior_gram = prior_gram_.view();
    policy.schedule = schedule_;
    policy.first_gain = first_gain_.view();
    if (case_.explores) policy.warmup = {21, 1, first_gain_.view()};
    if (case_.guarded) policy.safeguard = {1.5, 3, K0_.view()};
    pass.horizons = horizons_;
    pass.epochs = epochs_;
    if (case_.leaps) pass.leap_after = 2 * case_.first_epoch;
    pass.conditional = case_.reduced;
    if (case_.reduced) {
      pass.control_variate = {left_inverse_.view(), gradient_.view(), hessian_.view(),
                              bias_.view(),         Q_.view(),        weights_};
    }
    return pass;
  }

 private:
  [[nodiscard]] Prior prior() const {
    Prior prior{variances_.view(), 0.25, true, L_.view(), L_inverse_.view(), {}, {}, {}};
    (case_.kronecker ? prior.row_space : prior.directions) =
        (case_.kronecker ? row_space_ : directions_).view();
    prior.to_basis = case_.kronecker ? row_space_.view() : identity_.view();
    return prior;
  }

  static Plain Filled(int rows, int cols, double value) {
    return {rows, cols, std::vector(static_cast<std::size_t>(rows) * cols, value)};
  }

  Plain Random(int rows, int cols, double scale) {
    return Plain::Dyadic(rows, cols, scale, random_);
  }

  // Appends the row of the plant (F_, B_), and then moves that plant a little.
  void AddPlant(double until) {
    std::vector<double>& row = plants_.entries;
    row.insert(row.end(), {until, 1, 0, 0, 0});
    for (const Plain* part : {&F_, &Q_, &Q_, &B_, &K0_, &K0_, &R_, &theta_}) {
      row.insert(row.end(), part->entries.begin(), part->entries.end());
    }
    plants_.cols = PlantFields<Constant>::Size(n_, m_, d_);
    ++plants_.rows;
    F_ = F_ + Random(n_, n_, unit_ / 16);
  }

  const KernelTestCase& case_;
  int n_ = case_.states;
  int m_ = 1 + n_ / 3;
  int d_ = case_.kronecker ? n_ * (n_ + m_) : 3;
  double unit_ = 1.0 / std::bit_ceil(2U + n_ / 2);
  PlainSfc32 random_ = SeededSfc32(n_);
  Plain Q_ = Plain::Diagonal(n_, n_, 1);
  Plain R_ = Plain::Diagonal(m_, m_, 1);
  Plain P0_ = Plain::Diagonal(n_, n_, 16);
  Plain L_ = Plain::Diagonal(n_, n_, 0.5);
  Plain L_inverse_ = Plain::Diagonal(n_, n_, 2);
  Plain W_ = Plain::Diagonal(n_, n_, 0.25);
  Plain W_inverse_ = Plain::Diagonal(n_, n_, 4);
  Plain W_floor_ = Plain::Diagonal(n_, n_, 0x1p-30);
  Plain F0_ = Random(n_, n_, unit_);
  Plain B0_ = Random(n_, m_, 1);
  Plain K0_ = Random(m_, n_, unit_ / 2);
  Plain first_gain_ = K0_ + Random(m_, n_, unit_ / 4);
  Plain x0_ = Random(n_, 1, 2);
  Plain theta_ = Random(d_, 1, 0.125);
  Plain directions_ = Random(d_, n_*(n_ + m_), unit_);
  Plain row_space_ = Plain::Diagonal(n_ + m_, n_ + m_, 1);
  Plain samples_ = Random(1000, n_, 2);
  Plain left_inverse_ = Random(2, n_* n_, 1);
  Plain gradient_ = Random(2, 1, 0.125);
  Plain hessian_ = Plain::Diagonal(2, 2, 0.25);
  Plain bias_ = Random(2, m_* n_, 1);
  std::array<double, 4> weights_{0, 0.5, 0.75, 1};
  Plain variances_ = Filled(1, d_, 1);
  Plain identity_ = Plain::Diagonal(3, 3, 1);
  Plain prior_gram_ = Filled(n_ + m_, 1, 4);
  Plain F_;
  Plain B_;
  Plain plants_;
  Schedule schedule_;
  std::vector<std::int64_t> horizons_;
  std::vector<Epoch> epochs_;
  Options options_;
};

struct NumberCollector final : Collector {
  void AddReading(UsedLanes /*used*/, std::size_t /*horizon*/, const Reading& reading) override {
    readings.insert(
        readings.end(),
        {reading["bellman_loss"], reading["epoch_loss"], reading["realized_regret"],
         reading["end_value"], reading["final_gain_error"], reading["final_parameter_error"],
         reading["updates"], reading["riccati_failures"], reading["unstable_epochs"]});
  }
  void AddEpoch(UsedLanes /*used*/, std::size_t /*index*/, const EpochOutcome& epoch) override {
    epochs.insert(epochs.end(), {epoch.loss, epoch.visible_error, epoch.parameter_error,
                                 epoch.gain_error, epoch.projected});
  }

  std::vector<PerLane<double>> readings;
  std::vector<PerLane<double>> epochs;
};

}  // namespace

std::span<const KernelTestCase> TestCases() { return kTestCases; }

std::vector<PerLane<double>> Simulate(const Kernel& kernel, const KernelTestCase& test_case,
                                      std::int64_t first, int companions, Supervisor&& supervisor) {
  const Inputs inputs(test_case);
  std::vector<Pass> passes(companions + 1, inputs.pass(kernel));
  for (int c = 0; c < companions; c += 2) passes[c].horizons = passes[c].horizons.first(1);
  Collector unread;
  NumberCollector last;
  std::vector<Outcome> outcomes(companions, {unread, {first}});
  outcomes.push_back({last, {first}});
  if (!(test_case.single ? kernel.single : kernel.pack)
           .simulate({inputs.model(), inputs.noise(), first, supervisor}, passes, outcomes)) {
    return {};
  }
  last.readings.insert(last.readings.end(), last.epochs.begin(), last.epochs.end());
  return last.readings;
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
