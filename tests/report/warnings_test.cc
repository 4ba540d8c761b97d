#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/stats/warnings.h"
#include "tests/report/scalar_study.h"

namespace regretta {
namespace {

using examples::ScalarResults;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(ResultWarnings, AreSilentOnASoundRun) {
  EXPECT_THAT(
      ResultWarnings(ScalarResults("theta = [0.02]", "horizons = [4096], trajectories = 200",
                                   "{kind = 'fce'}, {kind = 'nominal'}")),
      IsEmpty());
}

TEST(ResultWarnings, NameAHeldGainThatDestabilizes) {
  EXPECT_THAT(ResultWarnings(ScalarResults("theta = [0]", "horizons = [64]",
                                           "{kind = 'fixed', gain = [[-2]]}")),
              ElementsAre(HasSubstr("u = -Kx")));
}

TEST(ResultWarnings, AreGivenOnceForASweep) {
  const Dataset results =
      ScalarResults("theta = [-0.5]", "horizons = [512, 1024], trajectories = 64",
                    "{kind = 'fce', rho_max = [0.05, 0.08, 0.1, 0.9]}");
  EXPECT_THAT(ResultWarnings(results),
              Contains(AllOf(HasSubstr("3 of the 4"), HasSubstr("projects 100%"),
                             HasSubstr("T = 1,024"), HasSubstr("‖θ‖ = 0.5")))
                  .Times(1));
}

TEST(ResultWarnings, NameEveryPolicyThatTheyConcern) {
  const Dataset results = ScalarResults(
      "theta = [0]", "horizons = [64]",
      "{kind = 'fixed', name = 'a', gain = [[-2]]}, {kind = 'fixed', name = 'b', gain = [[-3]]}, "
      "{kind = 'nominal'}, {kind = 'fixed', name = 'c', gain = [[-4]]}");
  EXPECT_THAT(ResultWarnings(results),
              ElementsAre(HasSubstr(R"(The policy "a", like "b" and "c", holds a gain)")));
}

TEST(ResultWarnings, PassOverUnstableEpochsThatTheTriggerCutsShort) {
  const Dataset results =
      ScalarResults("theta = [0.05]", "horizons = [512], trajectories = 200",
                    "{kind = 'ce', growth = 'determinant', rho_max = inf, ridge = 0.3}");
  EXPECT_GT(results["unstable_epochs"].Largest(), 0);
  EXPECT_THAT(ResultWarnings(results), IsEmpty());
}

TEST(ResultWarnings, LeadToTheTrajectoryThatDominatesAMean) {
  const Dataset results =
      ScalarResults("theta = [0.05]", "horizons = [32, 256], trajectories = 1000, seed = 7",
                    "{kind = 'fce', first_epoch = 4, rho_max = 3}");
  const std::string command =
      "trace STUDY.toml --trajectory " +
      std::to_string(results["worst_trajectory"].at<std::int64_t>({0, 0, 0, 1})) +
      " --horizon 256 --seed 7`";
  const std::vector<std::string> warnings = ResultWarnings(results);
  EXPECT_THAT(warnings,
              Contains(AllOf(HasSubstr("of its 1,000 trajectories"), HasSubstr(command))));
  EXPECT_THAT(warnings, Contains(HasSubstr("does not stabilize the true plant")));
}

TEST(ResultWarnings, NameTheSeedOfARunThatReplacedTheFilesByTheDefault) {
  Study study =
      examples::ScalarStudy("theta = [0.05]", "horizons = [256], trajectories = 1000, seed = 7",
                            "{kind = 'fce', first_epoch = 4, rho_max = 3}");
  study.sampling.seed = 1;
  EXPECT_THAT(ResultWarnings(regretta::Run(study)), Contains(HasSubstr(" --seed 1`")));
}

TEST(ResultWarnings, AdviseOnlyWhatThePolicyLacks) {
  const auto warnings_with = [](const std::string& keys) {
    return ResultWarnings(ScalarResults("theta = [0.5]", "horizons = [64], trajectories = 16",
                                        "{kind = 'fce', " + keys + "}"));
  };
  EXPECT_THAT(warnings_with("rho_max = 0.01"),
              Contains(HasSubstr("try a safeguard, or lower rho_max")));
  EXPECT_THAT(warnings_with("rho_max = inf, safeguard = {state_norm = 1e99, steps = 1}"),
              Contains(HasSubstr("try a lower safeguard.state_norm, or a longer warmup")));
}

class HoldsUnstableGain final : public CustomPolicy {
 public:
  Action Start() override { return {Matrix::Constant(1, 1, -1000), 0, {}}; }
  Action Update(const Observation& /*observation*/) override { return Start(); }
};

TEST(ResultWarnings, AdviseNoKeyOrCommandThatRefusesACustomPolicy) {
  Study study = examples::ScalarStudy("theta = [0]", "horizons = [128], trajectories = 16",
                                      "{kind = 'custom', options = {safeguard = 1, rho_max = 2}}");
  study.policies[0].custom = [](std::uint64_t) { return std::make_unique<HoldsUnstableGain>(); };
  const std::vector<std::string> warnings = ResultWarnings(regretta::Run(study));
  EXPECT_THAT(warnings, Contains(testing::EndsWith("compare it with the median.")));
  EXPECT_THAT(warnings, Contains(HasSubstr("trajectory 0, which a trace from Python or C++")));
}

TEST(ResultWarnings, CountDivergedTrajectories) {
  const Dataset results = ScalarResults("theta = [0.5]", "horizons = [4096], trajectories = 20",
                                        "{kind = 'fce', rho_max = 0.01}");
  EXPECT_THAT(ResultWarnings(results), Contains(HasSubstr("diverged in 20 of 20 trajectories")));
}

TEST(ResultWarnings, GiveACountThatReachesAMissedPrecision) {
  const auto warnings_at = [](const std::string& count) {
    return ResultWarnings(ScalarResults(
        "theta = [0.02]", "horizons = [64], relative_stderr = 0.01, trajectories = " + count,
        "{kind = 'fce', first_epoch = 64}"));
  };
  const std::vector<std::string> warnings = warnings_at("500");
  ASSERT_THAT(warnings, ElementsAre(HasSubstr("relative_stderr = 0.01 was missed")));
  const auto advised = std::lround(std::stod(warnings[0].substr(warnings[0].find("About ") + 6)));
  EXPECT_THAT(warnings_at(std::to_string(advised * 3 / 2)), IsEmpty());
  EXPECT_THAT(warnings_at(std::to_string(advised / 2)), Not(IsEmpty()));
}

}  // namespace
}  // namespace regretta
