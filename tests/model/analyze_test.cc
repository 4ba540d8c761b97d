#include "engine/cli/analyze.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "engine/cli/analysis_directions.h"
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
  std::ostringstream out;
  cli::Analyze(study, at, json, out);
  return out.str();
}

TEST(Analyze, TextNamesTheHarmfulAndRedundantCombinations) {
  const Plant both{Visible().A + Harmful().A, Harmful().B};
  EXPECT_THAT(Report(StudyOf(PaperFamily({Visible(), both}), {"mass", "gain"}), false),
              AllOf(HasSubstr("Regime: sqrt\n"), ContainsRegex("invisible .1. +mass - gain\n"),
                    HasSubstr("most harmful"), Not(HasSubstr("per unit of ln T"))));
  EXPECT_THAT(Report(StudyOf(PaperFamily({Visible(), Visible()}), {"left", "right"}), false),
              ContainsRegex("redundant .1. +left - right\n"));
}

TEST(Analyze, TextStaysShortWithManyParameters) {
  RandomMatrices random(5);
  const Family family{
      {0.3 * random(12, 12), random(12, 4)}, EachEntry(12, 4, true), Identity(12), Identity(4)};
  EXPECT_LT(std::ranges::count(Report(StudyOf(family, {}), false), '\n'), 50);
  EXPECT_EQ(
      cli::DescribeDirection(Column({1, -6, 2, 0, 5, 3, -4}), {"a", "b", "c", "d", "e", "f", "g"}),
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

TEST(Analyze, AStableRadiusThatIsInfiniteOrCostlyIsNull) {
  const auto family = [](int n, double change) {
    const Matrix I = Identity(n);
    return StudyOf({{0.5 * I, I}, {{change * I, 0 * I}}, I, I}, {"a"});
  };
  const auto null = HasSubstr(R"("stable_radius": null)");
  EXPECT_THAT(Report(family(12, 1), true), Not(null));
  EXPECT_THAT(Report(family(13, 1), true), null);
  EXPECT_THAT(Report(family(13, 1), false), HasSubstr("not computed above 12 states"));
  EXPECT_THAT(Report(family(1, 0), true), null);
  EXPECT_THAT(Report(family(1, 0), false), ContainsRegex("all estimates +unlimited"));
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
              ThrowsMessage<InputError>(HasSubstr("not stabilizable")));
}

}  // namespace
}  // namespace regretta::examples
