#include "engine/describe/analysis.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "engine/describe/direction_text.h"
#include "engine/input_error.h"
#include "tests/model/examples.h"

namespace regretta::examples {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Study StudyOf(Family family, std::vector<std::string> names) {
  Study study;
  study.system.family = std::move(family);
  study.system.parameter_names = std::move(names);
  return study;
}

std::string Report(const Study& study, bool json, const std::optional<Vector>& at = std::nullopt) {
  const Analysis analysis = Analyze(study, at);
  return json ? AnalysisJson(analysis) : AnalysisText(analysis);
}

TEST(Analyze, TextNamesTheHarmfulAndRedundantCombinations) {
  const Plant both{Visible().A + Harmful().A, Harmful().B};
  EXPECT_THAT(Report(StudyOf(PaperFamily({Visible(), both}), {"mass", "gain"}), false),
              AllOf(HasSubstr("Regime: sqrt at the nominal plant\n"),
                    ContainsRegex("invisible .1. +mass - gain\n"), HasSubstr("most harmful"),
                    Not(HasSubstr("per unit of ln T"))));
  EXPECT_THAT(Report(StudyOf(PaperFamily({Visible(), Visible()}), {"left", "right"}), false),
              ContainsRegex("redundant .1. +left - right\n"));
}

TEST(Analyze, TextStaysShortWithManyParameters) {
  RandomMatrices random(5);
  const Family family{
      {0.3 * random(12, 12), random(12, 4)}, {}, Identity(12), Identity(4), Unknown::kAB};
  EXPECT_LT(std::ranges::count(Report(StudyOf(family, {}), false), '\n'), 50);
  EXPECT_EQ(DescribeDirection(Column({1, -6, 2, 0, 5, 3, -4}), {"a", "b", "c", "d", "e", "f", "g"}),
            "-6 b + 5 e + 3 f - 4 g + (2 more)");
}

TEST(Analyze, JsonHasNoInformationForNoiseWithoutASmoothDensity) {
  Study study = StudyOf(PaperFamily(), {"mu", "nu"});
  study.noise.W = 0.2 * Identity(2);
  study.noise.law = Law::kLaplace;
  EXPECT_THAT(Report(study, true), HasSubstr(R"("slope_efficient": 0.057389)"));
  study.noise.law = Law::kUniform;
  EXPECT_THAT(Report(study, true),
              AllOf(HasSubstr(R"("slope_fce": 0.33118)"), HasSubstr(R"("slope_efficient": null)"),
                    HasSubstr(R"("fisher": null)")));
}

TEST(Analyze, GivesTheStableRadiusOfASmallFamily) {
  const Study study = StudyOf(PaperFamily(), {"mu", "nu"});
  EXPECT_THAT(Report(study, false), ContainsRegex("visible estimates +0.464 "));
  EXPECT_THAT(Report(study, true), AllOf(HasSubstr(R"("stable_radius": 0.46)"),
                                         HasSubstr(R"("stable_radius_unrestricted": 0.)")));
}

TEST(Analyze, AnInfiniteStableRadiusIsNull) {
  const Study study =
      StudyOf({{Scalar(0.5), Scalar(1)}, {{Scalar(0), Scalar(0)}}, Scalar(1), Scalar(1)}, {"a"});
  EXPECT_THAT(Report(study, true), HasSubstr(R"("stable_radius": null)"));
  EXPECT_THAT(Report(study, false), ContainsRegex("all estimates +unlimited"));
}

TEST(Analyze, ASingularNoiseKeepsTheRankTestButNotTheTheorem) {
  const Plant plant{Matrix{{1, 1}, {0, 1}}, Column({0.5, 1})};
  Study study = StudyOf({plant, {{0 * plant.A, plant.B}}, Identity(2), Scalar(1)}, {"b"});
  study.noise.W = plant.B * plant.B.transpose();
  EXPECT_NEAR(Analyze(study).J, 4.297292, 1e-6);
  EXPECT_THAT(Report(study, false), AllOf(HasSubstr("Regime: logarithmic"),
                                          HasSubstr("rank test alone"), Not(HasSubstr("nan"))));
  EXPECT_THAT(Report(study, true),
              AllOf(HasSubstr(R"("theorem_applies": false)"), HasSubstr(R"("fisher": null)"),
                    HasSubstr(R"("slope_pooled_fce": null)")));
}

TEST(Analyze, TheTruePlantHasItsOwnRegime) {
  Study study = StudyOf({{Scalar(0), Scalar(0)},
                         {{Scalar(1), Scalar(0)}, {Scalar(0), Scalar(1)}},
                         Scalar(1),
                         Scalar(1)},
                        {"a", "b"});
  study.truth.directions = std::vector<Vector>{Column({3, 4})};
  study.truth.radii = {1};
  EXPECT_THAT(Report(study, false), AllOf(HasSubstr("Regime: bounded at the nominal plant"),
                                          HasSubstr("Regime: sqrt at the true plant")));
  EXPECT_THAT(Report(study, true), HasSubstr(R"("true_regime": "sqrt")"));

  study.truth.decay = 0.25;
  EXPECT_FALSE(Analyze(study).truth.has_value());

  study.truth.directions = std::vector<Vector>{Column({1, 0})};
  study.truth.decay = 0;
  EXPECT_THAT(Report(study, false), HasSubstr("The true plant has no regime"));
}

TEST(Analyze, WithoutAModelThereIsOnlyTheTruePlant) {
  const std::string text =
      "[system]\nQ = 1\nR = 1\nunknown = 'AB'\n[truth]\nA = [[0.5]]\nB = [1]\n";
  const Analysis analysis = Analyze(ParseCheckedStudy(text, "study.toml", Needs::kSystem));
  EXPECT_THAT(AnalysisText(analysis),
              AllOf(HasSubstr("Regime: sqrt at the true plant"), Not(HasSubstr("nominal"))));
  EXPECT_TRUE(Near(analysis.theta, Column({0.5, 1})));
}

TEST(Analyze, SaysHowFarATruePlantIsFromTheFamily) {
  Study study = StudyOf({{Scalar(0.5), Scalar(1)}, {}, Scalar(1), Scalar(1), Unknown::kA}, {});
  study.truth.plant = {Scalar(0.6), Scalar(1.25)};
  EXPECT_THAT(Report(study, false), HasSubstr("outside the family, at a distance of 0.25"));
}

TEST(Analyze, SaysFromWhenABarelyVisibleDirectionIsLearnedAtTheLogarithmicRate) {
  Plant nearly_harmful = Harmful();
  nearly_harmful.A(0, 0) += 0.002;
  EXPECT_THAT(Report(StudyOf(PaperFamily({nearly_harmful}), {"b"}), false),
              AllOf(HasSubstr("only at long horizons"), HasSubstr("explores")));
  EXPECT_THAT(Report(StudyOf(PaperFamily(), {"mu", "nu"}), false), Not(HasSubstr("but only")));
}

TEST(Analyze, AnotherPointHasItsOwnStructure) {
  const Study study = StudyOf(PaperFamily(), {"mu", "nu"});
  EXPECT_THAT(Report(study, true, Column({0, 0.2})), HasSubstr(R"("invisible_dimension": 1)"));
  EXPECT_THAT(Report(study, true, Column({0.2, 0})), HasSubstr(R"("invisible_dimension": 0)"));
  EXPECT_THAT(Report(study, false, Column({1e-5, 0})), HasSubstr("logarithmic (borderline)"));
}

TEST(Analyze, RefusesAPointOfTheWrongLengthOrWithoutAGain) {
  const Study study =
      StudyOf({{Scalar(2), Scalar(1)}, {{Scalar(0), Scalar(1)}}, Scalar(1), Scalar(1)}, {"b"});
  EXPECT_THAT(
      [&] {
        Report(study, true, Column({0, 0}));
      },
      ThrowsMessage<InputError>(HasSubstr("2 values, but the system has 1 parameter.")));
  EXPECT_THAT([&] { Report(study, true, Column({-1})); },
              ThrowsMessage<InputError>(HasSubstr("cannot reach the mode with eigenvalue 2")));
}

}  // namespace
}  // namespace regretta::examples
