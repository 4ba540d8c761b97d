// A policy written outside the engine.
#include <gmock/gmock.h>

#include <set>
#include <stdexcept>

#include "engine/api/trace.h"
#include "tests/api/restatement.h"
#include "tests/api/results.h"

namespace regretta::examples {
namespace {

// Pooled certainty equivalence with a ridge of 2, a radius of 0.3, and doubling epochs.
class OwnCe final : public CustomPolicy {
 public:
  explicit OwnCe(const Family& family) : family_(family) {}

  Action Start() override { return Act(Vector::Zero(family_.dimension()), 0); }

  Action Update(const Observation& seen) override {
    Matrix nominal(seen.xz.rows(), seen.xz.cols());
    nominal << family_.nominal.A, family_.nominal.B;
    G_ += seen.zz;
    Y_ += seen.xz - nominal * seen.zz;
    const int d = family_.dimension();
    const auto [N, b] = restated::NormalEquations(family_, Matrix::Identity(d, d), G_, Y_,
                                                  Matrix::Identity(Y_.rows(), Y_.rows()), 2);
    return Act(restated::IntoBall(SolvePositiveDefinite(N, b), 0.3), seen.epoch + 1);
  }

 private:
  [[nodiscard]] Action Act(const Vector& theta, int epoch) const {
    return {restated::IterateRiccati(family_, theta).K, 0.5 * std::pow(2, -0.25 * epoch), theta};
  }

  const Family& family_;
  int width_ = family_.states() + family_.inputs();
  Matrix G_ = Matrix::Zero(width_, width_);
  Matrix Y_ = Matrix::Zero(family_.states(), width_);
};

// Repeats one action, and passes on what it sees.
class Steadfast final : public CustomPolicy {
 public:
  explicit Steadfast(Action action, std::vector<Observation>* log = nullptr)
      : action_(std::move(action)), log_(log) {}

  Action Start() override { return action_; }
  Action Update(const Observation& seen) override {
    if (log_ != nullptr) log_->push_back(seen);
    return action_;
  }

 private:
  Action action_;
  std::vector<Observation>* log_;
};

Policy CustomOf(CustomPolicyFactory factory) {
  Policy policy;
  policy.kind = "custom";
  policy.custom = std::move(factory);
  return policy;
}

Study WithCustom(CustomPolicyFactory factory, std::int64_t trajectories = 100) {
  Study study = With(Paper(), "kind='nominal'", {100}, trajectories);
  study.policies = {CustomOf(std::move(factory))};
  return study;
}

Study Repeating(const Action& action) {
  return WithCustom([=](std::uint64_t) { return std::make_unique<Steadfast>(action); });
}

const Matrix kPaperGain = VectorOf({0.3, 0}).transpose();

TEST(CustomPolicies, OneThatRestatesCeAgreesWithIt) {
  for (const std::string warmup : {"", ", warmup={steps=15, exploration_std=1}"}) {
    Study study = With(Dense(3, 2, 3, 1),
                       "kind='ce', exploration_std=0.5, ridge=2, rho_max=0.3" + warmup, {300}, 20);
    study.sampling.keep_trajectories = true;
    const Family& family = study.system.family;
    study.policies.push_back(
        CustomOf([&](std::uint64_t) { return std::make_unique<OwnCe>(family); }));
    study.policies[1].warmup = study.policies[0].warmup;
    const Dataset results = Results(study, 2);
    for (const char* name : {"bellman_loss", "regret_mean", "visible_error_mean"}) {
      const std::vector<double>& both = results[name].all();
      for (std::size_t i = 0, half = both.size() / 2; i < half; ++i) {
        EXPECT_NEAR(both[half + i], both[i], 1e-9 * std::abs(both[i])) << name << ' ' << i;
      }
    }
  }
}

TEST(CustomPolicies, SeeEveryTransitionOfAnEpochInTheUsersUnits) {
  std::vector<Observation> log;
  Study study = WithCustom(
      [&](std::uint64_t) {
        return std::make_unique<Steadfast>(Action{kPaperGain, 0, {}}, &log);
      },
      1);
  study.truth.radii = {0};
  study.system.x0 = VectorOf({1, 2});
  study.noise = {Law::kRecorded, Dice(1).Definite(2), 0, Matrix::Ones(100, 2)};
  study.policies[0].first_epoch = 2;
  Results(study);
  // x runs through (1, 2), (1.3, 1) and (1.39, 1), with u = −0.3 x_1.
  const Matrix z = VectorOf({1, 2, -0.3, 1.3, 1, -0.39}).reshaped(3, 2);
  const Matrix next = VectorOf({1.3, 1, 1.39, 1}).reshaped(2, 2);
  EXPECT_EQ(log.at(0).epoch, 0);
  EXPECT_EQ(log.at(0).steps, 2);
  EXPECT_LT((log.at(0).zz - z * z.transpose()).norm(), 1e-13);
  EXPECT_LT((log.at(0).xz - next * z.transpose()).norm(), 1e-13);
  EXPECT_LT((log.at(0).xx - next * next.transpose()).norm(), 1e-13);
  EXPECT_LT((log.at(0).x - next.col(1)).norm(), 1e-13);
}

// Holds the study's first gain, shakes the second input alone, and counts its steps.
class Shaker final : public CustomPolicy {
 public:
  Action Start() override { return {context->gain, 0, {}, VectorOf({0, 2}), {{"steps", 0}}}; }

  Action Update(const Observation& seen) override {
    Matrix to_noise(2, 5);  // u + K x
    to_noise << context->gain, Matrix::Identity(2, 2);
    energy_ += (to_noise * seen.zz * to_noise.transpose()).diagonal();
    steps_ += static_cast<double>(seen.steps);
    Action action = Start();
    action.record = {{"steps", steps_}, {"u1", energy_(0) / steps_}, {"u2", energy_(1) / steps_}};
    return action;
  }

 private:
  Vector energy_ = Vector::Zero(2);
  double steps_ = 0;
};

TEST(CustomPolicies, ExploreAndRecordOnTheTrigger) {
  Study study = With(Dense(3, 2, 3, 1), "kind='ce', growth='determinant'", {2000}, 64);
  const Policy on_trigger = study.policies[0];
  study.policies = {CustomOf([](std::uint64_t) { return std::make_unique<Shaker>(); })};
  study.policies[0].growth = on_trigger.growth;
  const Dataset results = Results(study);
  EXPECT_NEAR(ValueOf(results, "recorded_u1_mean"), 0, 1e-10);
  EXPECT_TRUE(Agree(EstimateOf(results, "recorded_u2"), {4, 0}, 0.01));
  // The last update comes at another time in each trajectory.
  EXPECT_THAT(ValueOf(results, "recorded_steps_mean"),
              testing::AllOf(testing::Gt(1000), testing::Lt(2000)));
  EXPECT_GT(ValueOf(results, "recorded_steps_stderr"), 0);
}

TEST(CustomPolicies, GetASeedOfTheirOwnInEachTrajectoryAndStudy) {
  std::set<std::uint64_t> seeds;
  Study study = WithCustom(
      [&](std::uint64_t seed) {
        seeds.insert(seed);
        return std::make_unique<Steadfast>(Action{kPaperGain, 0, {}});
      },
      64);
  for (const std::uint64_t seed : {1, 2, 1}) {
    study.sampling.seed = seed;
    Results(study);
  }
  EXPECT_EQ(seeds.size(), 128);
}

TEST(CustomPolicies, ABadActionThrowsOutOfTheRun) {
  const auto refused = [](const char* fault) {
    return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(fault));
  };
  EXPECT_THAT([] { Results(Repeating({Matrix::Zero(2, 1), 0, {}}), 3); }, refused("gain"));
  EXPECT_THAT([] { Results(Repeating({kPaperGain, -1, {}}), 3); }, refused("exploration_std"));
  EXPECT_THAT([] { Results(Repeating({kPaperGain, kNaN, {}}), 3); }, refused("exploration_std"));
  EXPECT_THAT([] { Results(Repeating({kPaperGain, 0, Vector::Zero(3)})); }, refused("estimate"));
  EXPECT_THAT([] { Results(WithCustom([](std::uint64_t) { return nullptr; })); },
              refused("factory"));
}

TEST(CustomPolicies, MayAnswerAnOverflowWithNaN) {
  class Reckless final : public CustomPolicy {
   public:
    Action Start() override { return {1e6 * kPaperGain, 0, {}}; }
    Action Update(const Observation& seen) override { return {kPaperGain, 0 * seen.xx(0, 0), {}}; }
  };
  const Study study = WithCustom([](std::uint64_t) { return std::make_unique<Reckless>(); });
  EXPECT_EQ(CountOf(Results(study), "diverged"), 100);
}

// u = −Kx for the paper's gain, a step at a time.
class HeldAtEachStep final : public StepPolicy {
 public:
  void Act(std::int64_t /*t*/, std::span<const double> x, std::span<double> u) override {
    for (std::size_t i = 0; i < u.size(); ++i) u[i] = -0.4 * x[2 * i];
  }
};

TEST(StepPolicies, MeetTheNoiseOfEveryOtherPolicyAndCanBeTraced) {
  Study study = With(Paper(), "kind='fixed', gain=0.4", {7, 100}, 37);
  study.truth = FixedAt(VectorOf({0.2, 0.1}));
  study.sampling.keep_trajectories = true;
  study.policies[0].gain = VectorOf({0.4, 0}).transpose();
  study.policies.push_back(CustomOf({}));
  study.policies[1].step_policy = [](const Batch&) { return std::make_unique<HeldAtEachStep>(); };
  const Dataset results = Results(study, 2);
  for (const char* name : {"bellman_loss", "realized_regret_mean"}) {
    const std::vector<double>& both = results[name].all();
    for (std::size_t i = 0, half = both.size() / 2; i < half; ++i) {
      EXPECT_NEAR(both[half + i], both[i], 1e-10 * std::abs(both[i])) << name << ' ' << i;
    }
  }
  const Dataset trace = Trace(study, {.trajectory = 35});
  EXPECT_NEAR(trace["u"].at({1, 99, 0}), trace["u"].at({0, 99, 0}), 1e-12);
}

// Gives the paper's gain once, and then no gain at all.
class Silent final : public EpochPolicy {
 public:
  void Start(const BatchAction& first) override {
    for (std::size_t k = 0; k < first.gain.size(); ++k) first.gain[k] = k % 2 == 0 ? 0.4 : 0;
  }
  void Update(const BatchData& /*data*/, const BatchAction& /*next*/) override {}
};

TEST(EpochPolicies, AnswerForThousandsOfTrajectoriesAtOnceAndKeepAGainThatIsLeftNaN) {
  Study study = WithCustom({}, 2100);
  std::vector<int> counts;
  study.policies[0].epoch_policy = [&](const Batch& batch) {
    counts.push_back(batch.count);
    return std::make_unique<Silent>();
  };
  const double loss = ValueOf(Results(study), "bellman_loss_mean");
  EXPECT_THAT(counts, testing::ElementsAre(16, 16, 32, 64, 128, 256, 512, 1024, 1024));
  Study held = Repeating({VectorOf({0.4, 0}).transpose(), 0, {}});
  held.sampling.trajectories = 2100;
  EXPECT_NEAR(ValueOf(Results(held), "bellman_loss_mean"), loss, 1e-12 * loss);
}

}  // namespace
}  // namespace regretta::examples
