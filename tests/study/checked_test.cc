// Studies built in C++, and the agreement of the key tables with the help and the docs.
#include <fstream>

#include "engine/study/help.h"
#include "engine/study/keys.h"
#include "engine/study/policy_keys.h"
#include "tests/study/sample.h"

namespace regretta {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

Study BuiltInCode() {
  const Matrix I = Matrix::Identity(2, 2);
  Study study;
  study.system.family = {.nominal = {0.5 * I, I}, .parameters = {{I, {}}}, .Q = I, .R = I};
  study.truth.radii = {0.1};
  study.sampling.horizons = {64, 32};
  study.policies.emplace_back().kind = "nominal";
  return study;
}

std::vector<std::string> MistakesOf(const Study& study) {
  return RefusalOf([&] { Checked(study); });
}

std::string Reference() {
  std::ostringstream text;
  text << std::ifstream(REGRETTA_SOURCE_DIR "/docs/study-file.md").rdbuf();
  return text.str();
}

TEST(Checked, FillsTheDefaults) {
  const Study study = Checked(BuiltInCode());
  EXPECT_EQ(RowsOf(study.system.x0), (Rows{{0}, {0}}));
  EXPECT_EQ(RowsOf(study.noise.W), (Rows{{1, 0}, {0, 1}}));
  EXPECT_EQ(RowsOf(study.system.family.parameters[0].B), (Rows{{0, 0}, {0, 0}}));
  EXPECT_THAT(study.system.parameter_names, ElementsAre("theta1"));
  EXPECT_THAT(study.sampling.horizons, ElementsAre(32, 64));
  EXPECT_EQ(study.policies[0].name, "nominal");
}

TEST(Checked, RemovesRoundOffFromSymmetricMatrices) {
  Study study = BuiltInCode();
  study.system.family.Q(0, 1) = 0x1p-50;
  EXPECT_EQ(RowsOf(Checked(study).system.family.Q), (Rows{{1, 0x1p-51}, {0x1p-51, 1}}));
}

TEST(Checked, ReportsEveryMistakeWithoutAPosition) {
  Study study = BuiltInCode();
  study.system.family.R.resize(0, 0);
  study.system.parameter_names = {"a", "b"};
  study.truth.directions = std::vector<Vector>{};
  study.policies[0].ridge = 1;
  EXPECT_THAT(MistakesOf(study), ElementsAre(StartsWith("system.R is missing."),
                                             "system.parameter_names has 2 names for 1 parameter.",
                                             "truth.directions is empty.",
                                             StartsWith("policy[0].ridge is not a key")));
  EXPECT_THAT(MistakesOf(Study{}), Contains(StartsWith("system.A is missing.")));
}

TEST(Checked, PointsIntoTheFileOfAStudyThatWasChangedAfterReading) {
  Study study = ParseStudy(Sample({}), "s.toml");
  study.sampling.trajectories = -3;
  EXPECT_THAT(MistakesOf(study), ElementsAre(StartsWith("s.toml:21:1: study.trajectories is -3")));
}

TEST(Checked, ACustomPolicyNeedsBothItsKindAndItsFactory) {
  Study study = BuiltInCode();
  Policy& policy = study.policies[0];
  policy.custom = [](std::uint64_t /*seed*/) { return nullptr; };
  EXPECT_THAT(MistakesOf(study), ElementsAre(HasSubstr("must be \"custom\"")));
  policy.kind = "custom";
  policy.first_epoch = 8;
  policy.warmup.emplace();
  EXPECT_THAT(MistakesOf(study), IsEmpty());
  policy.rho_max = 1;
  EXPECT_THAT(MistakesOf(study), ElementsAre(HasSubstr("is not a key of kind \"custom\"")));
}

TEST(StudyKeys, EveryKeyOfEveryKindCanBeRead) {
  for (const study::PolicyKind& kind : study::PolicyKinds()) {
    for (const std::string_view key : kind.keys) {
      EXPECT_THAT(study::KeysOf("policy"), Contains(key)) << kind.name;
    }
  }
}

TEST(StudyKeys, TheHelpAndTheReferenceNameEveryKeyLawAndKind) {
  study::Words names = study::FileKinds();
  for (const study::Key& key : study::Keys()) names.push_back(key.name);
  for (const study::PolicyKey& key : study::PolicyKeys()) names.push_back(key.name);
  for (const kernels::LawName& law : kernels::kLaws) names.push_back(law.name);
  const std::string help = StudyFileHelp();
  const std::string reference = Reference();
  for (const std::string_view name : names) {
    EXPECT_THAT(help, HasSubstr("\n  " + std::string(name)));
    EXPECT_TRUE(reference.find("`" + std::string(name) + "`") != std::string::npos ||
                reference.find(std::string(name) + "]") != std::string::npos)
        << name;
  }
}

TEST(StudyKeys, EveryWholeStudyInTheReferenceReads) {
  const std::string reference = Reference();
  const std::string fence = "```toml\n";
  int count = 0;
  for (std::size_t at = 0; (at = reference.find(fence, at)) != std::string::npos;) {
    at += fence.size();
    const std::string example = reference.substr(at, reference.find("```", at) - at);
    if (example.find("[system]") == std::string::npos) continue;
    EXPECT_THAT(MistakesIn(example), IsEmpty());
    ++count;
  }
  EXPECT_GE(count, 2);
}

}  // namespace
}  // namespace regretta
