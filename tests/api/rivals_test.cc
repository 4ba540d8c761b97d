// The published policies against an independent NumPy implementation, and plants that the learners
// know little of.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "engine/plan/plan.h"
#include "tests/api/results.h"

namespace regretta::examples {
namespace {

using testing::HasSubstr;

constexpr const char* kLaplacian = R"(
[truth]
A = [[1.01, 0.01, 0], [0.01, 1.01, 0.01], [0, 0.01, 1.01]]
B = 1
[system]
Q = 10
R = 1
unknown = "AB"
)";

constexpr const char* kPoorModel = R"(
A = [[1.06, -0.03, -0.15], [0.11, 0.91, 0.06], [-0.05, 0.11, 1.06]]
B = [[1, 0.1, -0.2], [0.1, 1, -0.2], [-0.1, 0, 1.15]]
)";

Study Laplacian(const std::string& known, const std::string& policy, std::int64_t horizon,
                std::int64_t trajectories = 1) {
  const std::string text =
      "policy = [{" + policy + "}]\nstudy = {horizons = 1}\n" + kLaplacian + known;
  Study study = ParseStudy(text, "laplacian");
  study.sampling.horizons = {horizon};
  study.sampling.trajectories = trajectories;
  return study;
}

double ReplayedLoss(const std::string& policy) {
  Study study = Laplacian(kPoorModel, "ridge=5, growth='determinant', " + policy, 200);
  study.noise.law = Law::kRecorded;
  study.noise.samples.resize(200, 3);
  for (std::int64_t k = 0; k < 600; ++k) {
    study.noise.samples(k / 3, k % 3) =
        1.75 * (static_cast<double>((k * k * 7919 + k * 104729) % 2003) / 1001 - 1);
  }
  return ValueOf(Results(study), "bellman_loss_mean");
}

TEST(Rivals, GiveTheReferenceLossOnRecordedNoise) {
  EXPECT_NEAR(ReplayedLoss("kind='ce', exploration_std=0"), 386.05103449181735, 1e-7);
  EXPECT_NEAR(ReplayedLoss("kind='ce', exploration_std=0, min_epoch=7, max_epoch=20"),
              362.16553440499905, 1e-7);
  EXPECT_NEAR(ReplayedLoss("kind='irlqr', g1=1, g2=0.2"), 388.0818821096165, 1e-7);
  EXPECT_NEAR(ReplayedLoss("kind='ofu', ellipsoid='oracle'"), 719.7954509641594, 1e-4);
  EXPECT_NEAR(ReplayedLoss("kind='ofu'"), 1195.4566116467593, 1e-4);
  // The reference bisects its multiplier only to 0.007.
  EXPECT_NEAR(ReplayedLoss("kind='laglq', beta=0.5, penalty=1"), 381.51115129494076, 0.5);
}

TEST(Rivals, ThompsonSamplingOnTheTriggerLosesMoreThanGreedyControl) {
  const auto loss = [](const std::string& policy) {
    return ValueOf(
        Results(Laplacian(kPoorModel, "ridge=5, growth='determinant', " + policy, 200, 1000)),
        "bellman_loss_mean");
  };
  const double greedy = loss("kind='ce', exploration_std=0");
  EXPECT_NEAR(loss("kind='thompson', scale=0.001"), greedy, 0.01 * greedy);
  EXPECT_GT(loss("kind='thompson', scale=0.5"), 1.2 * greedy);
}

TEST(UnknownPlants, ShowInNoDefault) {
  for (const char* known : {kPoorModel, "gain = 0.1"}) {
    for (const std::string kind : {"ce", "thompson", "dual", "irlqr", "laglq", "ofu"}) {
      Study study = Laplacian(known, "kind='" + kind + "', warmup={}", 50);
      const Dataset first = Results(study);
      study.truth.plant = Plant{0.5 * Matrix::Identity(3, 3), 3 * Matrix::Identity(3, 3)};
      EXPECT_EQ(Results(study)["policy_settings"].values, first["policy_settings"].values) << kind;
    }
  }
}

TEST(UnknownPlants, NeedAGainIfTheyAreUnstable) {
  EXPECT_THAT([] { Results(Laplacian("", "kind='dual'", 50)); },
              testing::ThrowsMessage<InputError>(HasSubstr("system.gain is missing")));
}

TEST(UnknownPlants, WarnOfALearnerThatStartsBlind) {
  const auto warnings = [](const std::string& policy) {
    return MakePlan(Laplacian("gain = 0.1", policy, 50)).warnings;
  };
  EXPECT_THAT(warnings("kind='ce'"), testing::ElementsAre(HasSubstr("no model and no warm-up")));
  for (const char* policy : {"kind='ce', warmup={}", "kind='dual'", "kind='nominal'"}) {
    EXPECT_THAT(warnings(policy), testing::IsEmpty()) << policy;
  }
}

TEST(PriorKnowledge, IsStatedPlainly) {
  const auto knowledge = [](const Study& study) { return Results(study).Get("prior_knowledge"); };
  EXPECT_THAT(knowledge(Laplacian("gain = 0.1", "kind='dual'", 1)), HasSubstr("no model"));
  EXPECT_THAT(knowledge(Laplacian(kPoorModel, "kind='ofu', ellipsoid='oracle'", 1)),
              HasSubstr("reads the true plant"));
  Study at_the_truth = With(Paper(), "kind='thompson'", {1});
  at_the_truth.truth.radii = {0};
  EXPECT_THAT(knowledge(at_the_truth), HasSubstr("started at the true plant"));
}

TEST(Dual, LeadsWhereExplorationIsNeededAndWhereItIsNot) {
  Study identifiable = Paper();
  identifiable.truth = FixedAt(VectorOf({0.24, 0.18}));
  Study harmful = Paper("harmful");
  harmful.truth = FixedAt(VectorOf({0.3}));
  for (const Study& family : {identifiable, harmful}) {
    Study study = With(family, "kind='dual'", {1 << 16}, 128);
    study.policies.push_back(PolicyOf("kind='thompson'"));
    study.policies.push_back(PolicyOf("kind='nominal'"));
    const Dataset results = Results(study);
    for (const int rival : {1, 2}) {
      EXPECT_LT(ValueOf(results, "bellman_loss_mean"),
                0.8 * ValueOf(results, "bellman_loss_mean", rival));
    }
  }
}

// The mean loss of dual, as a share of what the first gain loses.
double ShareOfFirstGain(Study study) {
  study.policies.push_back(PolicyOf("kind='nominal'"));
  const Dataset results = Results(study);
  return ValueOf(results, "bellman_loss_mean") / ValueOf(results, "bellman_loss_mean", 1);
}

bool IsTriggered(const Study& study) {
  const Plan plan = MakePlan(study);
  return plan.PolicyOf(plan.passes.front()).schedule.triggered();
}

TEST(TheTrigger, IsTheDefaultUnlessABallKeepsEveryGainStable) {
  for (const std::string kind : {"kind='dual'", "kind='ce'", "kind='thompson'"}) {
    for (const char* key : {"", ", rho_max=5", ", rho_max=0.01, min_epoch=10"}) {
      EXPECT_TRUE(IsTriggered(Laplacian(kPoorModel, kind + key, 50))) << kind << key;
    }
    for (const char* key : {", rho_max=0.01", ", growth=1.25", ", first_epoch=8"}) {
      EXPECT_FALSE(IsTriggered(Laplacian(kPoorModel, kind + key, 50))) << kind << key;
    }
    EXPECT_TRUE(IsTriggered(Laplacian("gain = 0.1", kind + ", rho_max=0.01", 50))) << kind;
    EXPECT_FALSE(IsTriggered(With(Paper(), kind, {4096}))) << kind;
  }
}

TEST(TheTrigger, IsKeptWhateverTheEstimatorAndTheSize) {
  Study study = Laplacian("gain = 0.1", "kind='dual'", 50);
  study.sampling.leap_after = 1 << 20;
  study.sampling.estimator = Estimator::kReduced;
  EXPECT_TRUE(IsTriggered(study));
  const std::string halves = fmt::format("{}", fmt::join(std::vector(24, 0.5), ", "));
  EXPECT_TRUE(IsTriggered(ParseStudy(fmt::format("system = {{Q = 1, R = 1, unknown = 'AB'}}\n"
                                                 "truth = {{A = [{0}], B = [{0}]}}\n"
                                                 "study.horizons = 50",
                                                 halves),
                                     "")));
}

TEST(Dual, NeedsNeitherAModelNorAWarmUp) {
  EXPECT_LT(ShareOfFirstGain(Laplacian("gain = 0.1", "kind='dual'", 2000, 128)), 0.1);
}

// A timetable plays an unstable epoch to its end, so one among all these trajectories would show.
TEST(Dual, WaitsLongEnoughOnATimetable) {
  EXPECT_LT(ShareOfFirstGain(Laplacian("gain = 0.1", "kind='dual', growth=1.25", 20000, 1024)),
            0.1);
}

TEST(Dual, FindsTheScaleOfItsInputs) {
  for (const double unit : {1e-3, 1e3}) {
    Study study = Laplacian("gain = 0.1", "kind='dual'", 2000, 32);
    study.truth.plant->B *= unit;
    study.system.family.R *= unit * unit;
    *study.system.gain /= unit;
    EXPECT_LT(ShareOfFirstGain(study), 0.2) << unit;
  }
}

// The input is so weak that a hundred steps say little of its sign.
TEST(Dual, HoldsTheKnownGainOfASlowPlantUntilItKnowsBetter) {
  const Study study = ParseStudy(R"(
system = {Q = [1, 0.1], R = 0.01, unknown = "AB", gain = [0.93, 1.4]}
truth = {A = [[1, 0.1], [0, 1]], B = [0.005, 0.1]}
study = {horizons = 2000, trajectories = 256}
policy = {kind = "dual"}
)",
                                 "double integrator");
  EXPECT_LT(ShareOfFirstGain(study), 0.2);
}

// Two zeros of the model are wrong, and feedback hides that of B.
Study FarFromItsModel(const std::string& kind) {
  return ParseStudy(R"(
system = {A = [[0.9, 0.2], [0, 0.7]], B = [0, 1], Q = 1, R = 1, unknown = "AB"}
truth = {A = [[0.8, 0.4], [0.05, 0.7]], B = [0.1, 1.2]}
study = {horizons = 262144, trajectories = 256}
policy.kind = ")" + kind +
                        '"',
                    "far");
}

TEST(Dual, WidensItsPriorIfTheModelProvesPoor) {
  EXPECT_LT(ShareOfFirstGain(FarFromItsModel("dual")), 0.7);
}

// Two tanks, whose model is much better than the default prior assumes.
TEST(Dual, NarrowsItsPriorIfTheModelProvesGood) {
  const Study study = ParseStudy(R"(
system = {A = [[0.8, 0.18], [0.18, 0.66]], B = [0.445, 0.05], Q = 1, R = 0.1, unknown = "AB"}
noise = {W = 0.01}
truth = {A = [[0.77, 0.21], [0.21, 0.66]], B = [0.5, 0.07]}
study = {horizons = 20000, trajectories = 64}
policy = {kind = "dual"}
)",
                                 "tanks");
  EXPECT_LT(ShareOfFirstGain(study), 0.7);
}

// The model's gain, 0.7935, gives both plants the same closed loop, so the model looks perfect.
TEST(Dual, FindsAnErrorThatFeedbackHidesEntirely) {
  const Study study = ParseStudy(R"(
system = {A = [[1.2, 0], [0, 1.2]], B = [[1, 0], [0, 1]], Q = 1, R = 1, unknown = "AB"}
truth = {A = 1.9935, B = 2}
study = {horizons = 4194304, trajectories = 16}
policy = {kind = "dual"}
)",
                                 "hidden");
  EXPECT_LT(ShareOfFirstGain(study), 0.5);
}

TEST(ThompsonSampling, BeatsAPoorModelToo) {
  EXPECT_LT(ShareOfFirstGain(FarFromItsModel("thompson")), 1);
}

// A safeguard that never fires makes the kernel check the trigger at every step.
TEST(Rivals, MissNoTriggerWhenTheStateBlowsUpWithinAStride) {
  const auto loss = [](const std::string& more) {
    const Dataset results =
        Results(Laplacian("gain = 0.04", "kind='ce', growth='determinant'" + more, 1000, 256));
    EXPECT_EQ(CountOf(results, "diverged"), 0);
    return ValueOf(results, "bellman_loss_mean");
  };
  EXPECT_NEAR(loss("") / loss(", safeguard={state_norm=1e140, steps=1}"), 1, 1e-3);
}

TEST(Dual, LeavesAModelsGainThatProvesUnstable) {
  const Dataset results =
      Results(Laplacian("A = 1.01\nB = \"[1 0 0; 0 -1 0; 0 0 1]\"", "kind='dual'", 2000, 32));
  EXPECT_LT(ValueOf(results, "bellman_loss_mean"), 1e6);
}

TEST(Dual, DoesNoHarmToAModelInOddUnits) {
  const Study study = ParseStudy(R"(
noise = {W = [1e6, 1e-4]}
truth = {A = [[1, 5e4], [0, 1]], B = [125, 0.005]}
study = {horizons = 4000, trajectories = 64}
policy = {kind = "dual", growth = 1.25}
[system]
A = [[1, 6e4], [0, 1]]
B = [150, 0.004]
Q = [1e-6, 1e3]
R = 1
unknown = "AB"
)",
                                 "scaled");
  EXPECT_LT(ShareOfFirstGain(study), 1.2);
}

// Only the sum of the two parameters matters.
TEST(ThompsonSampling, IsNotMisledByARedundantParameter) {
  Study study = With(UnknownColumns(1, 1, 0, 1), "kind='thompson'", {1 << 12, 1 << 16}, 64);
  Family& family = study.system.family;
  family = {{Matrix{{0.9}}, Matrix{{1}}},
            {family.parameters[0], family.parameters[0]},
            Matrix{{1}},
            Matrix{{1}}};
  study.truth = FixedAt(VectorOf({0.1, 0.1}));
  const Dataset results = Results(study);
  EXPECT_LT(ValueOf(results, "bellman_loss_mean", 1), 2 * ValueOf(results, "bellman_loss_mean", 0));
}

}  // namespace
}  // namespace regretta::examples
