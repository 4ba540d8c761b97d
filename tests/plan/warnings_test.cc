// What a plan warns of, and what it refuses.
#include <gmock/gmock.h>

#include "engine/plan/plan.h"
#include "engine/study/limits.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> WarningsOf(const std::string& policy, const Study& study = Paper()) {
  return MakePlan(With(study, policy, {1024, 4096})).warnings;
}

auto OnlyOneWith(const char* words) { return testing::ElementsAre(HasSubstr(words)); }

Study PaperAt(const std::vector<double>& theta) {
  Study study = Paper();
  study.truth = FixedAt(VectorOf(theta));
  return study;
}

TEST(Warnings, AreAbsentWithTheDefaults) {
  for (const char* kind : {"'nominal'", "'fce'", "'pooled_fce'", "'ce'", "'thompson'"}) {
    EXPECT_THAT(WarningsOf(std::string("kind=") + kind), IsEmpty()) << kind;
  }
}

TEST(Warnings, NameABorderlineRegimeUntilAToleranceSettlesIt) {
  Study study = Paper();
  study.system.family.parameters[1].A(1, 0) = 0.30001;
  EXPECT_THAT(WarningsOf("kind='nominal'", study), OnlyOneWith("borderline"));
  study.system.rank_tolerance = 1e-3;
  EXPECT_THAT(WarningsOf("kind='nominal'", study), IsEmpty());
}

TEST(Warnings, NameAPlantThatIsNotObservable) {
  Study study = Paper();
  study.system.family.Q(1, 1) = 0;
  EXPECT_THAT(WarningsOf("kind='nominal'", study), testing::Contains(HasSubstr("observability")));
}

TEST(Warnings, NameNoiseWithNoFourthMoment) {
  Study study = Paper();
  study.noise.law = Law::kStudentT;
  study.noise.degrees = 4;
  EXPECT_THAT(WarningsOf("kind='fce'", study), OnlyOneWith("no fourth moment"));
  study.noise.degrees = 4.1;
  EXPECT_THAT(WarningsOf("kind='fce'", study), IsEmpty());
}

TEST(Warnings, AreGivenOnceForASweep) {
  Study study = With(PaperAt({0.24, 0}), "kind='nominal'", {1024});
  study.policies = PoliciesOf("kind='ce', rho_max=[0.1, 0.15, 0.2], first_epoch=[8, 16]");
  EXPECT_THAT(MakePlan(study).warnings, OnlyOneWith("Raise rho_max"));
}

TEST(Warnings, NameASafeguardWhoseGainIsUnstable) {
  const std::string guarded = "kind='thompson', rho_max=2, safeguard={state_norm=5, steps=10}";
  EXPECT_THAT(WarningsOf(guarded, PaperAt({0.6, 0})), IsEmpty());
  EXPECT_THAT(WarningsOf(guarded, PaperAt({0.8, 0})), OnlyOneWith("has a safeguard"));
}

TEST(Warnings, NameADefaultThatDoesNotExploreWhereTheTruthNeedsIt) {
  Study study = UnknownColumns(1, 1, 0, 2);
  study.system.family.nominal = {Matrix{{0}}, Matrix{{1}}};
  EXPECT_THAT(WarningsOf("kind='ce'", study), OnlyOneWith("does not explore"));
  EXPECT_THAT(WarningsOf("kind='ce', exploration_std=0", study), IsEmpty());
}

TEST(Warnings, NameATruthOutsideTheSampledStableRadius) {
  EXPECT_THAT(WarningsOf("kind='fce'", PaperAt({0.5, 0})), OnlyOneWith("sampled stable radius"));
  EXPECT_THAT(WarningsOf("kind='fce'", PaperAt({0.4, 0})), IsEmpty());
}

TEST(Warnings, NameTheKeyThatKeepsAnEstimateFromTheTruth) {
  const Study study = PaperAt({0.24, 0});
  EXPECT_THAT(WarningsOf("kind='fce', c_rho=1.2", study), OnlyOneWith("Raise c_rho"));
  EXPECT_THAT(WarningsOf("kind='ce', rho_max=0.2", study), OnlyOneWith("Raise rho_max"));
  EXPECT_THAT(WarningsOf("kind='fce', fixed_radius=0.2", study), OnlyOneWith("Raise fixed_radius"));
  EXPECT_THAT(WarningsOf("kind='fce', fixed_radius='truth'", study), IsEmpty());
}

// The visible part lies at 0.8·T^(−1/4). FCE's radius shrinks with one epoch's length, and pooled
// FCE's with all the steps so far.
TEST(Warnings, KnowThatPoolingShrinksTheRadiusSooner) {
  EXPECT_THAT(WarningsOf("kind='fce', growth=1.25, c_rho=0.7"), IsEmpty());
  EXPECT_THAT(WarningsOf("kind='pooled_fce', c_rho=0.7"), OnlyOneWith("Raise c_rho"));
  EXPECT_THAT(WarningsOf("kind='pooled_fce', c_rho=0.8"), IsEmpty());
}

TEST(Warnings, SpareTheMemorylessFamilyWhoseInvisiblePartCostsNothing) {
  EXPECT_THAT(WarningsOf("kind='fce', fixed_radius=0.25", Paper("memoryless")), IsEmpty());
}

TEST(Warnings, NameParametersOfUnlikeEffect) {
  Study study = Paper();
  study.system.family.parameters[0].A *= 1e-5;
  EXPECT_THAT(WarningsOf("kind='ce'", study), testing::Contains(HasSubstr("a unit of \"mu\"")));
  EXPECT_THAT(WarningsOf("kind='nominal'", study), IsEmpty());
}

TEST(Warnings, NameStatesWhoseUnitsHandicapFce) {
  Study study = Paper();
  study.noise.W(1, 1) = 1e4;
  EXPECT_THAT(WarningsOf("kind='fce'", study), OnlyOneWith("states' units"));
  EXPECT_THAT(WarningsOf("kind='pooled_fce'", study), IsEmpty());
}

TEST(Warnings, NameAMatrixBallOnlyIfItMissesTheTrueClosedLoop) {
  EXPECT_THAT(MakePlan(Paper()).warnings, IsEmpty());
  EXPECT_THAT(WarningsOf("kind='fce', matrix_radius=0.05"), OnlyOneWith("Raise matrix_radius"));
}

// The paper's family, and a true plant whose first input is stronger than any member's.
Study Misfit(double excess, const std::string& policy, std::int64_t horizon) {
  Study study = Paper();
  study.truth = {};
  study.truth.plant = study.system.family.nominal;
  study.truth.plant->B(0, 0) += excess;
  return With(study, policy, {horizon});
}

// The first state is a scalar plant with a = 0.6 and b = 1.5, under the nominal gain 0.3. Then
// p = 0.92819, k = 0.27048, s = 3.0884 and the variance is 0.2/(1 − 0.15²): a step loses 5.50e-4.
TEST(Warnings, NameAMisfitOnlyIfItsLossMattersAndSayHowMuchThatIs) {
  using testing::Contains;
  const auto misfit = Contains(HasSubstr("outside the family"));
  EXPECT_THAT(MakePlan(Misfit(0.5, "kind='ce'", 100'000)).warnings,
              Contains(HasSubstr("loses 55 by T = 100000")));
  EXPECT_THAT(MakePlan(Misfit(0.5, "kind='ce'", 500)).warnings, testing::Not(misfit));
  EXPECT_THAT(MakePlan(Misfit(2e-9, "kind='ce'", 1 << 30)).warnings, testing::Not(misfit));
  EXPECT_THAT(MakePlan(Misfit(0.5, "kind='nominal'", 100'000)).warnings, IsEmpty());
  EXPECT_THAT(MakePlan(Misfit(9, "kind='ce'", 500)).warnings,
              Contains(HasSubstr("nearest plant does not stabilize")));
}

TEST(Warnings, NameAnInvisiblePartThatIsHarmful) {
  Study study = Paper();
  study.system.family.parameters[1] = Paper("harmful").system.family.parameters[0];
  EXPECT_THAT(WarningsOf("kind='fce'", study), OnlyOneWith("not logarithmic"));
  EXPECT_THAT(WarningsOf("kind='ce'", study), IsEmpty());
}

TEST(Warnings, NameAnInvisiblePartThatShrinksSlowlyUnlessItIsRedundant) {
  Study study = PaperAt({0.24, 0.18});
  EXPECT_THAT(WarningsOf("kind='fce', fixed_radius=0.3", study), OnlyOneWith("T·‖θ‖⁴"));
  study.system.family.parameters[1] = study.system.family.Change(Vector::Zero(2));
  EXPECT_THAT(WarningsOf("kind='fce', fixed_radius=0.3", study), IsEmpty());
}

void ExpectRefusal(const Study& study, const char* words) {
  EXPECT_THAT([&] { return MakePlan(study).passes.size(); },
              testing::ThrowsMessage<InputError>(HasSubstr(words)));
}

TEST(Limits, RecordUpTo4096EpochsOneByOneAndRunAnyNumber) {
  const std::string policy = "kind='fce', first_epoch=2, growth=1";
  EXPECT_EQ(MakePlan(With(Paper(), policy, {8192})).resolved[0].epochs.size(), 4096);
  EXPECT_THAT(MakePlan(With(Paper(), policy, {8193})).resolved[0].epochs, IsEmpty());
  EXPECT_THAT(MakePlan(With(Paper(), policy, {kMaxHorizon})).resolved[0].epochs, IsEmpty());
}

TEST(Limits, CountTheCellsOfDirectionsThatOnlyThePlanKnows) {
  Study study = Paper();
  study.truth.directions = Truth::Axes();
  study.truth.radii.clear();
  for (int k = 0; k < 8000; ++k) study.truth.radii.push_back(1e-4 * k);
  ExpectRefusal(study, "the limit is 100000. Shorten truth.radius");
}

TEST(Limits, RefuseKeptLossesThatNoMemoryHolds) {
  Study study = With(Paper(), "kind='fce'", {64}, kMaxTrajectories);
  EXPECT_EQ(MakePlan(study).passes.size(), 1);
  study.sampling.keep_trajectories = true;
  ExpectRefusal(study, "keep_trajectories");
}

// A batch of a plant with 64 states holds 64 trajectories, and not 1,024.
TEST(Limits, CountTheWarmUpOfAStepPolicyForOneBatch) {
  Study study = With(Dense(64, 16, 1), "kind='nominal'", {64}, 5000);
  Policy& policy = study.policies[0] = {};
  policy.kind = "custom";
  policy.step_policy = [](const Batch&) { return nullptr; };
  policy.warmup.emplace().steps = 1'000'000'000;
  ExpectRefusal(study, "take 1.64e+05 GB");
}

TEST(Truths, OfAStackAreRefusedByTheFirstThatHasNoGain) {
  std::vector<double> entries;
  for (int i = 0; i < 4096; ++i) entries.insert(entries.end(), {0.6, 0, 0, i < 2047 ? 0.5 : 2});
  Study study = With(Paper(), "kind='nominal'", {64}, 4096);
  study.truth = {};
  study.truth.A_stack = Stacked(entries, 2, 2);
  study.truth.plant = study.system.family.nominal;
  ExpectRefusal(study, "Plant 2047 of the stack");
}

TEST(Truths, NeedAnOptimalGainAndADirection) {
  Study study = Paper("harmful");
  study.truth.directions = Truth::Subspace::kVisible;
  ExpectRefusal(study, "names no direction");
  study.system.family.parameters[0].A(0, 0) = -1;
  study.truth = FixedAt(VectorOf({-1}));  // a = 1.6 and b = 0
  ExpectRefusal(study, "no optimal gain");
}

}  // namespace
}  // namespace regretta::examples
