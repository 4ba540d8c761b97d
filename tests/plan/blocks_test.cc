// How the work is laid out: cells, the basis of the parameters, blocks and thinning.
#include <gmock/gmock.h>

#include <algorithm>

#include "engine/plan/plan.h"
#include "kernels/pack.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

TEST(Cells, RunThroughPoliciesRadiiDirectionsAndHorizons) {
  Study study = With(Paper(), "kind='nominal'", {16, 81});
  study.policies.push_back(PolicyOf("kind='fce'"));
  study.truth = {
      std::vector{VectorOf({3, 4}), VectorOf({0, -2}), VectorOf({1, 0})}, {0.1, 0.5}, 0.25};
  const Plan plan = MakePlan(study);
  ASSERT_EQ(plan.cells.size(), 24);
  const Cell& cell = plan.cells[12 + 6 + 0 + 1];
  EXPECT_LT((plan.TruthOf(cell).theta - VectorOf({0.3, 0.4}) / 3).norm(), 1e-15);
  EXPECT_EQ(plan.CourseOf(cell).settings.tuning.c_rho, 0.6);
  EXPECT_EQ(plan.CourseOf(cell).epochs.back().steps, 81 - 32);
  EXPECT_TRUE(plan.cells[11].exact);
  EXPECT_FALSE(plan.cells[12].exact);
}

TEST(ParameterBases, AreOrthogonalAndStartWithTheVisibleSpace) {
  for (const Study& study : {Dense(3, 2, 3, 2), UnknownColumns(3, 2, 0, 5)}) {
    const Nominal nominal = MakePlan(With(study, "kind='nominal'", {1})).nominal;
    const Matrix& U = nominal.basis.U;
    EXPECT_LT((Gram(U) - Matrix::Identity(U.rows(), U.rows())).norm(), 1e-13);
    EXPECT_LT((Gram(U.leftCols(nominal.basis.visible).transpose()) -
               Gram(nominal.structure.visible.transpose()))
                  .norm(),
              1e-13);
  }
}

TEST(Blocking, CoversEveryCountWithWholePacks) {
  for (const Blocks blocks : {Blocks{0, 16}, Blocks{0, 2048}, Blocks{8, 256}}) {
    EXPECT_EQ(blocks.First(0), 0);
    for (std::int64_t count = 1; count < 5000; ++count) {
      const std::int64_t end = blocks.Covering(count);
      ASSERT_LT(blocks.First(end - 1), count);
      ASSERT_GE(blocks.First(end), count);
      ASSERT_EQ(blocks.First(end) % kernels::kLanes, 0);
    }
  }
}

TEST(Blocking, FollowsTheCostAndNotTheCount) {
  const auto blocks = [](std::int64_t horizon, std::int64_t trajectories) {
    return MakePlan(With(Paper(), "kind='fce'", {horizon}, trajectories)).blocks;
  };
  EXPECT_EQ(blocks(4096, 1), blocks(4096, 1'000'000'000));
  EXPECT_GE(blocks(64, 64).size, 1024);
  EXPECT_EQ(blocks(1 << 24, 64), (Blocks{0, kernels::kLanes}));
}

Cell ReducedCell(const std::string& policy, Study study = Paper()) {
  study.sampling.estimator = Estimator::kReduced;
  return MakePlan(With(study, policy, {1 << 20})).cells[0];
}

TEST(Thinning, AppliesOnlyWhereTheVarianceFalls) {
  Study slow = Paper();
  slow.truth.decay = 0.2;
  Study harmful = Paper();
  harmful.system.family.parameters[1] = Paper("harmful").system.family.parameters[0];
  Study heavy = Paper();
  heavy.noise = {Law::kStudentT, {}, 4, {}};
  EXPECT_FALSE(ReducedCell("kind='fce'").shares.empty());
  for (const Cell& cell : {ReducedCell("kind='fce'", slow), ReducedCell("kind='fce'", harmful),
                           ReducedCell("kind='fce'", heavy), ReducedCell("kind='pooled_fce'"),
                           ReducedCell("kind='fce', growth='linear'"),
                           ReducedCell("kind='fce', exploration_std=0.1")}) {
    EXPECT_TRUE(cell.conditional);
    EXPECT_THAT(cell.shares, testing::IsEmpty());
  }
}

TEST(Thinning, HalvesTheShareOfEachLateEpoch) {
  const std::vector<double> shares = ReducedCell("kind='fce'").shares;
  ASSERT_EQ(shares.size(), 16);
  EXPECT_EQ(shares[0], 1);
  EXPECT_TRUE(std::is_sorted(shares.rbegin(), shares.rend()));
  for (int j = 8; j < 15; ++j) EXPECT_NEAR(shares[j] / shares[j - 1], 0.5, 0.05) << j;
}

TEST(Thinning, GivesEachEpochItsShareInEveryBatchAndTheFirstTrajectoriesAll) {
  const std::array shares{1.0, 0.5, 0.1, 0.01};
  constexpr int kRuns = 4000;
  std::array<double, 4> reached{};
  for (std::int64_t run = 0; run < kRuns; ++run) {
    const int depth = ThinnedDepth(shares, 64 * run);
    ASSERT_EQ(ThinnedDepth(shares, 64 * run + 63), depth);
    for (int j = 0; j < depth; ++j) reached[j] += 1;
  }
  for (int j = 0; j < 4; ++j) EXPECT_NEAR(reached[j], shares[j] * kRuns, 4);
  EXPECT_EQ(ThinnedDepth(shares, kUnthinnedTrajectories - 1), 4);
}

}  // namespace
}  // namespace regretta::examples
