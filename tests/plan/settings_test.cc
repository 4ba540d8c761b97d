// The defaults of each policy, and its schedule of epochs.
#include <gmock/gmock.h>

#include <clocale>

#include "engine/model/stable_radius.h"
#include "engine/plan/plan.h"
#include "kernels/policies/shared_keys.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

using testing::ElementsAre;
constexpr double kNoRadius = kernels::kUnlimited;
using kernels::kCRho;
using kernels::kMatrixRadius;
using kernels::kRidge;

ResolvedPolicy SettingsOf(const std::string& policy, const Study& study = Paper()) {
  return MakePlan(With(study, policy, {4096})).resolved[0];
}

std::vector<std::int64_t> LengthsOf(const kernels::Schedule& schedule, std::int64_t horizon) {
  std::vector<std::int64_t> lengths;
  std::int64_t start = 0;
  for (const kernels::Epoch& epoch : schedule.EpochsUntil(horizon, 100)) {
    EXPECT_EQ(epoch.start, start);
    start += lengths.emplace_back(epoch.steps);
  }
  return lengths;
}

TEST(Defaults, OfFceFollowTheTruthAndTheStableRadius) {
  const ResolvedPolicy fce = SettingsOf("kind='fce'");
  EXPECT_EQ(fce.schedule.first_epoch, 32);
  EXPECT_EQ(fce.schedule.ratio, 2);
  EXPECT_FALSE(fce.schedule.explores());
  EXPECT_EQ(fce.Option(kCRho), 1.2);
  EXPECT_NEAR(fce.stable_radius.value_or(0), 0.46, 0.01);
  EXPECT_NEAR(fce.rho_max, 0.9 * fce.stable_radius.value_or(0), 1e-4);
  EXPECT_NEAR(SettingsOf("kind='fce', rho_max=0.45").Option(kMatrixRadius), 1.05 * 0.82, 0.01);
}

TEST(Defaults, ShrinkTheRadiusOnlyIfTheTruthShrinksAsFast) {
  Study study = With(Paper(), "kind='fce'", {4096});
  study.truth.radii = {0, 0.1, 0.25};
  const auto c_rho = [&](double decay) {
    study.truth.decay = decay;
    std::vector<double> each;
    for (const ResolvedPolicy& policy : MakePlan(study).resolved) {
      each.push_back(policy.Option(kCRho));
    }
    return each;
  };
  EXPECT_THAT(c_rho(0.25), ElementsAre(kNoRadius, 0.12, 0.3));
  EXPECT_THAT(c_rho(0.5), ElementsAre(kNoRadius, 0.12, 0.3));
  EXPECT_THAT(c_rho(0.24), testing::Each(kNoRadius));
}

TEST(Defaults, GiveWayToWhatIsStatedWithoutASearch) {
  const ResolvedPolicy fce =
      SettingsOf("kind='fce', first_epoch=7, growth=3, c_rho=2, rho_max=0.1, matrix_radius=0.6");
  EXPECT_THAT(LengthsOf(fce.schedule, 28), ElementsAre(7, 21));
  EXPECT_THAT((std::array{fce.Option(kCRho), fce.rho_max, fce.Option(kMatrixRadius)}),
              ElementsAre(2, 0.1, 0.6));
  EXPECT_FALSE(fce.stable_radius);
}

TEST(Defaults, OfPooledFceHaveARidgeThatFollowsItsRadius) {
  const ResolvedPolicy shrinking = SettingsOf("kind='pooled_fce'");
  EXPECT_EQ(shrinking.schedule.ratio, 1.25);
  EXPECT_EQ(shrinking.Option(kCRho), 1.2);
  EXPECT_EQ(shrinking.rho_max, SettingsOf("kind='fce'").rho_max);
  EXPECT_EQ(shrinking.options->values.at("ridge"), OptionValue("by the radius"));
  EXPECT_EQ(SettingsOf("kind='pooled_fce', c_rho=inf, rho_max=0.25").Option(kRidge), 16);
}

TEST(Defaults, OfCeRestOnAllParameters) {
  const ResolvedPolicy ce = SettingsOf("kind='ce'");
  const Plan plan = MakePlan(Paper());
  const double rho = 0.9 * UnrestrictedStableRadius(plan.study.system.family, plan.nominal.lqr);
  EXPECT_EQ(ce.schedule.ratio, 2);
  EXPECT_EQ(ce.schedule.exploration_decay, 0.25);
  EXPECT_EQ(ce.Option(kCRho), kNoRadius);
  EXPECT_NEAR(ce.rho_max, rho, 1e-3 * rho);
  for (const ResolvedPolicy& settings : {ce, SettingsOf("kind='ce', rho_max=inf")}) {
    EXPECT_NEAR(settings.Option(kRidge) * rho * rho, 0.2 * 2, 1e-3);
  }
}

TEST(Defaults, OfCeExploreOnlyWhereSomethingHiddenMatters) {
  EXPECT_EQ(SettingsOf("kind='ce'").schedule.exploration_std, 0);
  const double first = SettingsOf("kind='ce'", Paper("harmful")).schedule.exploration_std;
  EXPECT_GT(first, 0.01);
  EXPECT_LT(first, 0.1);  // a fifth of the cost would be 0.2
  EXPECT_NEAR(SettingsOf("kind='ce', first_epoch=512", Paper("harmful")).schedule.exploration_std,
              first / 2, 1e-4);
}

TEST(Defaults, OfTheBallHoldATruthOutsideTheStableRadius) {
  Study study = Paper();
  study.truth = FixedAt(VectorOf({-0.6, 0}));
  EXPECT_EQ(SettingsOf("kind='fce'", study).rho_max, 0.72);
}

TEST(Defaults, OfThompsonSamplingDoNotExplore) {
  const ResolvedPolicy thompson = SettingsOf("kind='thompson'");
  const double rho = SettingsOf("kind='ce'").rho_max;
  EXPECT_EQ(thompson.schedule.ratio, 1.25);
  EXPECT_FALSE(thompson.schedule.explores());
  EXPECT_EQ(thompson.rho_max, rho);
  EXPECT_DOUBLE_EQ(thompson.Option(kRidge), 2 / (rho * rho));
}

TEST(Defaults, TakeTheTruthsRadiusAsTheScaleIfEveryPlantIsStable) {
  Study study = Paper("harmless");
  study.truth.radii = {0.5};
  const ResolvedPolicy thompson = SettingsOf("kind='thompson'", study);
  EXPECT_EQ(thompson.rho_max, kNoRadius);
  EXPECT_EQ(thompson.Option(kRidge), 4);
}

TEST(Defaults, DoNotDependOnTheLocaleOfTheCallingProgram) {
  const Study study = With(Paper(), "kind='fce'", {4096});
  const double usual = MakePlan(study).resolved[0].rho_max;
  ASSERT_NE(std::setlocale(LC_NUMERIC, "de_DE.UTF-8"), nullptr)
      << "`./dev test` builds this locale.";
  const double german = MakePlan(study).resolved[0].rho_max;
  std::setlocale(LC_NUMERIC, "C");
  EXPECT_EQ(german, usual);
}

TEST(Remark3, GuardsTheCeilingOfItsFirstEpoch) {
  Study study = With(Paper(), "kind='fce', fixed_radius='truth'", {900, 901, 4096});
  const Plan plan = MakePlan(study);
  EXPECT_EQ(plan.resolved[0].schedule.first_epoch, 120);
  EXPECT_EQ(plan.resolved[1].schedule.first_epoch, 121);
  EXPECT_EQ(plan.resolved[2].schedule.first_epoch, 256);
  EXPECT_EQ(plan.resolved[2].rho_max, 0.125);
  EXPECT_EQ(plan.resolved[2].Option(kCRho), kNoRadius);
  EXPECT_EQ(kernels::GuardedCeiling(std::nextafter(120.0, 121.0)), 120);
  EXPECT_EQ(kernels::GuardedCeiling(120.000001), 121);
}

TEST(Remark3, IsChosenByAnOptionThatIsSetInCode) {
  Study study = With(Paper(), "kind='fce'", {4096});
  study.policies[0].options["fixed_radius"] = 0.25;
  EXPECT_EQ(MakePlan(study).resolved[0].schedule.first_epoch, 64);
  study.policies[0].options["c_rho"] = 1.0;
  EXPECT_THROW(static_cast<void>(MakePlan(study)), InputError);
}

TEST(Fce, IsNominalFeedbackAndSoExactWhenThereIsNothingToLearn) {
  EXPECT_TRUE(MakePlan(With(Paper("harmful"), "kind='fce'", {4096})).passes[0].exact);
  Study study = With(Paper(), "kind='fce', fixed_radius='truth'", {4096});
  study.truth.radii = {0, 1};
  const Plan plan = MakePlan(study);
  EXPECT_TRUE(plan.passes[0].exact);
  EXPECT_FALSE(plan.passes[1].exact);
}

TEST(Schedules, GrowAndAreCutShortAtTheHorizon) {
  EXPECT_THAT(LengthsOf({.first_epoch = 32, .ratio = 2}, 512), ElementsAre(32, 64, 128, 256, 32));
  EXPECT_THAT(LengthsOf({.first_epoch = 32, .ratio = 2}, 96), ElementsAre(32, 64));
  EXPECT_THAT(LengthsOf({.first_epoch = 32, .ratio = 2}, 1), ElementsAre(1));
  EXPECT_THAT(LengthsOf({.first_epoch = 32, .ratio = 1.25}, 264), ElementsAre(32, 40, 50, 63, 79));
  EXPECT_THAT(LengthsOf({.first_epoch = 100, .ratio = 1.1}, 331), ElementsAre(100, 110, 121));
  EXPECT_THAT(LengthsOf({10, kernels::Schedule::Growth::kLinear}, 70), ElementsAre(10, 20, 30, 10));
  EXPECT_THAT(LengthsOf({.first_epoch = 1, .ratio = 1e150}, std::int64_t{1} << 50),
              ElementsAre(1, (std::int64_t{1} << 50) - 1));
}

TEST(Schedules, ExploreByAnEpochsFullLength) {
  const kernels::Schedule schedule{
      .first_epoch = 10, .ratio = 4, .exploration_std = 0.8, .exploration_decay = 0.5};
  for (int j = 0; j < 3; ++j) EXPECT_DOUBLE_EQ(schedule.ExplorationStd(j, 0), 0.8 / (1 << j));
}

TEST(Schedules, ExploreByTheTimeIfTheirEpochsDoNotLengthen) {
  const kernels::Schedule schedule{
      .first_epoch = 10, .ratio = 1, .exploration_std = 0.8, .exploration_decay = 0.5};
  EXPECT_DOUBLE_EQ(schedule.ExplorationStd(15, 150), 0.2);
}

}  // namespace
}  // namespace regretta::examples
