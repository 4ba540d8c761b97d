// Values from an independent implementation in NumPy, which sums the regret (6) step by step.
#include <gtest/gtest.h>

#include <array>

#include "kernels/kernel.h"
#include "tests/api/results.h"

namespace regretta::examples {
namespace {

void ExpectReplay(const std::string& file, const std::vector<std::int64_t>& starts,
                  const std::vector<double>& losses, double total) {
  const Study study = ReadStudy(REGRETTA_SOURCE_DIR "/tests/api/data/" + file);
  for (const kernels::Kernel& kernel : kernels::AvailableKernels()) {
    const Dataset results = Results(study, 1, kernel.target);
    ASSERT_EQ(results["epoch_start"].all<std::int64_t>(), starts);
    for (std::size_t j = 0; j < losses.size(); ++j) {
      EXPECT_NEAR(ValueOf(results, "epoch_loss_mean", j), losses[j], 1e-11 * losses[j]) << j;
    }
    EXPECT_NEAR(ValueOf(results, "bellman_loss_mean"), total, 1e-12);
  }
}

TEST(Replay, OfThePapersFamilyGivesEachEpochsLoss) {
  ExpectReplay("paper_replay.toml", {0, 4, 12, 28, 60, 124},
               {0.07373891254137176, 0.8360643547209025, 0.04797194368422428, 0.3316943951585526,
                0.2526535259152375, 0.00011312141159756068},
               1.542236253431886);
}

TEST(Replay, OfADenseFamilyGivesEachEpochsLoss) {
  ExpectReplay("dense_replay.toml", {0, 6, 18, 42, 90},
               {0.0006380933779151632, 0.17544479051214687, 0.725708830365795, 0.411751762106318,
                0.24621802232943832},
               1.5597614986916133);
}

TEST(Replay, CountsTheEstimatesThatWereProjected) {
  const Study study = ReadStudy(REGRETTA_SOURCE_DIR "/tests/api/data/paper_replay.toml");
  EXPECT_EQ(Results(study)["projected_share"].all(), (std::vector<double>{0, 0, 0, 1, 0, 0}));
}

struct ExactValues {
  std::int64_t horizon;
  double loss;
  double regret;
  double cost;
  double J;
};

void ExpectExact(const Study& study, const ExactValues& known) {
  const Dataset results = Results(With(study, "kind='nominal'", {known.horizon}, 1000));
  const double cost_regret = known.cost - static_cast<double>(known.horizon) * known.J;
  for (const auto& [name, value] : {std::pair("bellman_loss", known.loss),
                                    {"regret", known.regret},
                                    {"cost_regret", cost_regret}}) {
    EXPECT_NEAR(EstimateOf(results, name).value, value, 1e-10) << name;
    EXPECT_EQ(EstimateOf(results, name).error, 0);
  }
  EXPECT_EQ(CountOf(results, "trajectories"), 0);
  EXPECT_TRUE(std::isnan(ValueOf(results, "bellman_loss_std")));
  EXPECT_TRUE(std::isnan(ValueOf(results, "bellman_loss_quantile")));
}

TEST(FixedGain, HasItsExactExpectations) {
  ExpectExact(Paper(),
              {512, 3.6120514287893473, 3.620947612351959, 222.16770143304421, 0.4278305651720448});
  ExpectExact(Paper(), {16384, 15.562534551889627, 15.581291892236422, 6738.069824099282,
                        0.4103363907989835});
  ExpectExact(Paper("harmful"), {512, 0.17778067048112361, 0.19680755668908123, 204.38021978021982,
                                 0.39965202527286886});
  ExpectExact(Paper("harmless"), {512, 0, 0.020127108923354987, 204.38021978021982, 0.4});
  ExpectExact(Paper("memoryless"),
              {512, 9.10281748796497, 9.122741033210696, 276.5343738084408, 0.523606797749979});
}

TEST(FixedGain, IsExactFromAStateThatIsNotZero) {
  const Dataset results = Results(With(DenseIdentifiable(), "kind='nominal'", {1000}));
  EXPECT_NEAR(ValueOf(results, "bellman_loss_mean"), 0.09980427484102175, 1e-12);
  EXPECT_NEAR(ValueOf(results, "regret_mean"), 0.5033262075450714, 1e-11);
  EXPECT_NEAR(ValueOf(results, "cost_regret_mean") + 1000 * ValueOf(results, "average_cost"),
              2192.505678263137, 1e-9);
}

TEST(FixedGain, IsSimulatedWhenItsTrajectoriesAreKept) {
  Study study = With(Paper(), "kind='nominal'", {512}, 4000);
  study.sampling.keep_trajectories = true;
  const Dataset results = Results(study);
  EXPECT_EQ(CountOf(results, "trajectories"), 4000);
  EXPECT_TRUE(Agree(EstimateOf(results, "bellman_loss"), {3.6120514287893473, 0}, 0.002));
}

Dataset FceResults(Study study, std::vector<std::int64_t> horizons) {
  study.sampling.horizons = std::move(horizons);
  study.sampling.trajectories = 20000;
  return Results(study);
}

TEST(FceMeans, MatchSection64) {
  const Dataset results = FceResults(Paper(), {512, 2048});
  EXPECT_TRUE(Agree(EstimateOf(results, "bellman_loss", 0), {1.30406, 0.00284}, 0.006));
  EXPECT_TRUE(Agree(EstimateOf(results, "regret", 0), {1.34251, 0.00284}, 0.006));
  EXPECT_TRUE(Agree(EstimateOf(results, "bellman_loss", 1), {1.66271, 0.00319}, 0.006));
  EXPECT_TRUE(Agree(EstimateOf(results, "regret", 1), {1.69515, 0.00319}, 0.006));
  EXPECT_NEAR(ValueOf(results, "bellman_loss_std"), 0.8968, 0.03);
}

TEST(FceMeans, MatchFigure3) {
  const Dataset results = Results(
      With(Paper(), "kind='fce', c_rho=1.2, rho_max=0.45, matrix_radius=0.75", {16384}, 4000));
  EXPECT_TRUE(Agree(EstimateOf(results, "bellman_loss"), {2.23497, 0.00353}, 0.01));
  EXPECT_TRUE(Agree(EstimateOf(results, "visible_error", 9), {0.00748625, 1.79e-5}, 0.02));
  EXPECT_TRUE(Agree(EstimateOf(results, "parameter_error", 9), {0.0538445, 3.57e-6}, 0.001));
  EXPECT_TRUE(Agree(EstimateOf(results, "gain_error", 9), {0.00490948, 1.17e-5}, 0.02));
}

TEST(FceMeans, MatchSection63) {
  const Dataset results = FceResults(Paper("memoryless"), {1024});
  EXPECT_TRUE(Agree(EstimateOf(results, "bellman_loss"), {2.74656, 0.01185}, 0.007));
  EXPECT_TRUE(Agree(EstimateOf(results, "regret"), {2.84278, 0.01189}, 0.007));
}

TEST(FceMeans, MatchOnADenseFamily) {
  Study study = DenseIdentifiable();
  study.policies = {
      PolicyOf("kind='fce', first_epoch=16, c_rho=0.5, rho_max=0.2, matrix_radius=0.9")};
  const Dataset results = FceResults(study, {1000});
  EXPECT_TRUE(Agree(EstimateOf(results, "bellman_loss"), {6.49100, 0.00876}, 0.003));
  EXPECT_TRUE(Agree(EstimateOf(results, "regret"), {6.88793, 0.00899}, 0.003));
}

}  // namespace
}  // namespace regretta::examples
