// The defaults of each policy, and its schedule of epochs.
#include <gmock/gmock.h>

#include <clocale>

#include "engine/model/stable_radius.h"
#include "engine/plan/plan.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

using testing::ElementsAre;
constexpr double kNoRadius = kernels::Tuning::kUnlimited;

Settings SettingsOf(const std::string& policy, const Study& study = Paper()) {
  return MakePlan(With(study, policy, {4096})).courses[0].settings;
}

std::vector<std::int64_t> LengthsOf(const Schedule& schedule, std::int64_t horizon) {
  std::vector<std::int64_t> lengths;
  std::int64_t start = 0;
  for (const kernels::Epoch& epoch : EpochsUntil(schedule, horizon)) {
    EXPECT_EQ(epoch.start, start);
    start += lengths.emplace_back(epoch.steps);
  }
  return lengths;
}

TEST(Defaults, OfFceFollowTheTruthAndTheStableRadius) {
  const Settings fce = SettingsOf("kind='fce'");
  EXPECT_EQ(fce.schedule.first_epoch, 32);
  EXPECT_EQ(fce.schedule.growth, 2);
  EXPECT_FALSE(fce.explores());
  EXPECT_EQ(fce.tuning.c_rho, 1.2);
  EXPECT_NEAR(fce.stable_radius.value_or(0), 0.46, 0.01);
  EXPECT_NEAR(fce.tuning.rho_max, 0.9 * fce.stable_radius.value_or(0), 1e-4);
  EXPECT_NEAR(SettingsOf("kind='fce', rho_max=0.45").tuning.matrix_radius, 1.05 * 0.82, 0.01);
}

TEST(Defaults, ShrinkTheRadiusOnlyIfTheTruthShrinksAsFast) {
  Study study = With(Paper(), "kind='fce'", {4096});
  study.truth.radii = {0, 0.1, 0.25};
  const auto c_rho = [&](double decay) {
    study.truth.decay = decay;
    std::vector<double> each;
    for (const Course& course : MakePlan(study).courses)
      each.push_back(course.settings.tuning.c_rho);
    return each;
  };
  EXPECT_THAT(c_rho(0.25), ElementsAre(kNoRadius, 0.12, 0.3));
  EXPECT_THAT(c_rho(0.5), ElementsAre(kNoRadius, 0.12, 0.3));
  EXPECT_THAT(c_rho(0.24), testing::Each(kNoRadius));
}

TEST(Defaults, GiveWayToWhatIsStatedWithoutASearch) {
  const Settings fce =
      SettingsOf("kind='fce', first_epoch=7, growth=3, c_rho=2, rho_max=0.1, matrix_radius=0.6");
  EXPECT_THAT(LengthsOf(fce.schedule, 28), ElementsAre(7, 21));
  EXPECT_THAT((std::array{fce.tuning.c_rho, fce.tuning.rho_max, fce.tuning.matrix_radius}),
              ElementsAre(2, 0.1, 0.6));
  EXPECT_FALSE(fce.stable_radius);
}

TEST(Defaults, OfPooledFceHaveARidgeThatFollowsItsRadius) {
  const Settings shrinking = SettingsOf("kind='pooled_fce'");
  EXPECT_EQ(shrinking.schedule.growth, 1.25);
  EXPECT_EQ(shrinking.tuning.c_rho, 1.2);
  EXPECT_EQ(shrinking.tuning.rho_max, SettingsOf("kind='fce'").tuning.rho_max);
  EXPECT_FALSE(shrinking.tuning.ridge);
  EXPECT_EQ(SettingsOf("kind='pooled_fce', c_rho=inf, rho_max=0.25").tuning.ridge, 16);
}

TEST(Defaults, OfCeExploreAndRestOnAllParameters) {
  const Settings ce = SettingsOf("kind='ce'");
  const Plan plan = MakePlan(Paper());
  const double rho = 0.9 * UnrestrictedStableRadius(plan.study.system.family, plan.nominal.lqr);
  EXPECT_EQ(ce.schedule.growth, 2);
  EXPECT_TRUE(ce.tuning.pool);
  EXPECT_EQ(ce.schedule.exploration_std, 0.2);  // J = 0.4 and S = 2
  EXPECT_EQ(ce.schedule.exploration_decay, 0.25);
  EXPECT_EQ(ce.tuning.c_rho, kNoRadius);
  EXPECT_NEAR(ce.tuning.rho_max, rho, 1e-3 * rho);
  for (const Settings& settings : {ce, SettingsOf("kind='ce', rho_max=inf")}) {
    EXPECT_NEAR(settings.tuning.ridge.value_or(0) * rho * rho, 0.2 * 2, 1e-3);
  }
}

TEST(Defaults, OfThompsonSamplingDoNotExplore) {
  const Settings thompson = SettingsOf("kind='thompson'");
  const double rho = SettingsOf("kind='ce'").tuning.rho_max;
  EXPECT_EQ(thompson.schedule.growth, 1.25);
  EXPECT_FALSE(thompson.explores());
  EXPECT_EQ(thompson.tuning.scale, 1);
  EXPECT_EQ(thompson.tuning.rho_max, rho);
  EXPECT_DOUBLE_EQ(thompson.tuning.ridge.value_or(0), 2 / (rho * rho));
}

TEST(Defaults, TakeTheTruthsRadiusAsTheScaleIfEveryPlantIsStable) {
  Study study = Paper("harmless");
  study.truth.radii = {0.5};
  const Settings thompson = SettingsOf("kind='thompson'", study);
  EXPECT_EQ(thompson.tuning.rho_max, kNoRadius);
  EXPECT_EQ(thompson.tuning.ridge, 4);
}

TEST(Defaults, DoNotDependOnTheLocaleOfTheCallingProgram) {
  const Study study = With(Paper(), "kind='fce'", {4096});
  const double usual = MakePlan(study).courses[0].settings.tuning.rho_max;
  if (std::setlocale(LC_NUMERIC, "de_DE.UTF-8") == nullptr) GTEST_SKIP() << "No German locale.";
  const double german = MakePlan(study).courses[0].settings.tuning.rho_max;
  std::setlocale(LC_NUMERIC, "C");
  EXPECT_EQ(german, usual);
}

TEST(Remark3, GuardsTheCeilingOfItsFirstEpoch) {
  Study study = With(Paper(), "kind='fce', fixed_radius='truth'", {900, 901, 4096});
  const Plan plan = MakePlan(study);
  EXPECT_EQ(plan.courses[0].settings.schedule.first_epoch, 120);
  EXPECT_EQ(plan.courses[1].settings.schedule.first_epoch, 121);
  EXPECT_EQ(plan.courses[2].settings.schedule.first_epoch, 256);
  EXPECT_EQ(plan.courses[2].settings.tuning.rho_max, 0.125);
  EXPECT_EQ(plan.courses[2].settings.tuning.c_rho, kNoRadius);
  EXPECT_EQ(GuardedCeiling(std::nextafter(120.0, 121.0)), 120);
  EXPECT_EQ(GuardedCeiling(120.000001), 121);
}

TEST(Fce, IsNominalFeedbackAndSoExactWhenThereIsNothingToLearn) {
  EXPECT_TRUE(MakePlan(With(Paper("harmful"), "kind='fce'", {4096})).cells[0].exact);
  Study study = With(Paper(), "kind='fce', fixed_radius='truth'", {4096});
  study.truth.radii = {0, 1};
  const Plan plan = MakePlan(study);
  EXPECT_TRUE(plan.cells[0].exact);
  EXPECT_FALSE(plan.cells[1].exact);
}

TEST(Schedules, GrowAndAreCutShortAtTheHorizon) {
  EXPECT_THAT(LengthsOf({32, 2}, 512), ElementsAre(32, 64, 128, 256, 32));
  EXPECT_THAT(LengthsOf({32, 2}, 96), ElementsAre(32, 64));
  EXPECT_THAT(LengthsOf({32, 2}, 1), ElementsAre(1));
  EXPECT_THAT(LengthsOf({32, 1.25}, 264), ElementsAre(32, 40, 50, 63, 79));
  EXPECT_THAT(LengthsOf({100, 1.1}, 331), ElementsAre(100, 110, 121));
  EXPECT_THAT(LengthsOf({10, std::nullopt}, 70), ElementsAre(10, 20, 30, 10));
  EXPECT_THAT(LengthsOf({1, 1e150}, std::int64_t{1} << 50),
              ElementsAre(1, (std::int64_t{1} << 50) - 1));
}

TEST(Schedules, ExploreByAnEpochsFullLength) {
  const std::vector<kernels::Epoch> epochs = EpochsUntil({10, 4, 0.8, 0.5}, 51);
  ASSERT_EQ(epochs.size(), 3);
  for (int j = 0; j < 3; ++j) EXPECT_DOUBLE_EQ(epochs[j].exploration_std, 0.8 / (1 << j));
}

}  // namespace
}  // namespace regretta::examples
