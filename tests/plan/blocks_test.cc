// How the work is laid out: passes, the basis of the parameters, blocks and thinning.
#include <gmock/gmock.h>

#include <algorithm>

#include "engine/plan/plan.h"
#include "kernels/pack.h"
#include "kernels/policies/shared_keys.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

Study TwoPoliciesOnSixPlants(double decay) {
  Study study = With(Paper(), "kind='nominal'", {16, 81});
  study.policies.push_back(PolicyOf("kind='fce'"));
  study.truth = {
      std::vector{VectorOf({3, 4}), VectorOf({0, -2}), VectorOf({1, 0})}, {0.1, 0.5}, decay, {}};
  return study;
}

TEST(Passes, RunThroughPoliciesRadiiDirectionsAndHorizons) {
  const Plan plan = MakePlan(TwoPoliciesOnSixPlants(0.25));
  ASSERT_EQ(plan.passes.size(), 24);
  const Pass& pass = plan.passes[12 + 6 + 0 + 1];
  EXPECT_LT((plan.TruthOf(pass).theta - VectorOf({0.3, 0.4}) / 3).norm(), 1e-15);
  EXPECT_EQ(plan.PolicyOf(pass).Option(kernels::kCRho), 0.6);
  EXPECT_EQ(plan.PolicyOf(pass).epochs.back().steps, 81 - 32);
  EXPECT_TRUE(plan.passes[11].exact);
  EXPECT_FALSE(plan.passes[12].exact);
}

TEST(Passes, CoverEveryHorizonOfAFixedPlant) {
  const Plan plan = MakePlan(TwoPoliciesOnSixPlants(0));
  ASSERT_EQ(plan.passes.size(), 12);
  EXPECT_THAT(plan.TruthOf(plan.passes[6 + 3]).horizons, testing::ElementsAre(16, 81));
  EXPECT_LT((plan.TruthOf(plan.passes[6 + 3]).theta - VectorOf({0.3, 0.4})).norm(), 1e-15);
}

TEST(ParameterBases, AreOrthogonalAndStartWithTheVisibleSpace) {
  for (const Study& study : {Dense(3, 2, 3, 2), UnknownColumns(3, 2, 0, 5)}) {
    const Nominal nominal = MakePlan(With(study, "kind='nominal'", {1})).nominal;
    const Matrix U = nominal.basis.space.Basis();
    EXPECT_LT((Gram(U) - Matrix::Identity(U.rows(), U.rows())).norm(), 1e-13);
    EXPECT_LT((Gram(U.leftCols(nominal.basis.visible).transpose()) -
               Gram(nominal.structure.visible_space.Basis().transpose()))
                  .norm(),
              1e-13);
  }
}

TEST(Blocking, CoversEveryCountWithWholePacks) {
  for (const Blocks blocks : {Blocks{0, 16}, Blocks{0, 2048}, Blocks{8, 256, 2}}) {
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
    return MakePlan(With(Paper(), "kind='fce'", {horizon}, trajectories)).blocks[0];
  };
  EXPECT_EQ(blocks(4096, 1), blocks(4096, 1'000'000'000));
  EXPECT_GE(blocks(64, 64).size, 1024);
  EXPECT_EQ(blocks(1 << 24, 64), (Blocks{0, kernels::kLanes}));
}

TEST(Blocking, IsTheSameForPoliciesOfLikeCostSoThatTheyShareTheirNoise) {
  for (const std::int64_t horizon : {100, 1000, 30'000}) {
    Study study = With(Paper(), "kind='fce'", {horizon});
    for (const char* keys : {"kind='fce', first_epoch=8", "kind='pooled_fce', growth=3",
                             "kind='ce', growth=2, exploration_std=0.1"}) {
      study.policies.emplace_back(PolicyOf(keys)).name = keys;
    }
    const Plan plan = MakePlan(study);
    EXPECT_THAT(plan.blocks, testing::Each(plan.blocks[0])) << horizon;
  }
}

TEST(Shards, AllRunTheFirstBlockAndEachOtherBlockOnce) {
  for (const std::int64_t blocks : {1, 2, 3, 11}) {
    std::vector<int> runs(blocks);
    for (const Shard shard : {Shard{0, 3}, Shard{1, 3}, Shard{2, 3}}) {
      for (std::int64_t turn = 0; turn < shard.Turns(blocks); ++turn)
        ++runs.at(shard.BlockAt(turn));
    }
    EXPECT_EQ(runs[0], 3);
    EXPECT_EQ(std::ranges::count(runs, 1), blocks - 1);
  }
}

Pass ReducedPass(const std::string& policy, Study study = Paper()) {
  study.sampling.estimator = Estimator::kReduced;
  return MakePlan(With(study, policy, {1 << 20})).passes[0];
}

TEST(Thinning, AppliesOnlyWhereTheVarianceFalls) {
  Study slow = Paper();
  slow.truth.decay = 0.2;
  Study harmful = Paper();
  harmful.system.family.parameters[1] = Paper("harmful").system.family.parameters[0];
  Study heavy = Paper();
  heavy.noise = {Law::kStudentT, {}, 4, {}};
  EXPECT_FALSE(ReducedPass("kind='fce'").shares.empty());
  for (const Pass& pass : {ReducedPass("kind='fce'", slow), ReducedPass("kind='fce'", harmful),
                           ReducedPass("kind='fce'", heavy), ReducedPass("kind='pooled_fce'"),
                           ReducedPass("kind='fce', growth='linear'"),
                           ReducedPass("kind='fce', exploration_std=0.1")}) {
    EXPECT_TRUE(pass.conditional);
    EXPECT_THAT(pass.shares, testing::IsEmpty());
  }
}

TEST(Thinning, HalvesTheShareOfEachLateEpoch) {
  const std::vector<double> shares = ReducedPass("kind='fce'").shares;
  ASSERT_EQ(shares.size(), 16);
  EXPECT_EQ(shares[0], 1);
  EXPECT_TRUE(std::is_sorted(shares.rbegin(), shares.rend()));
  for (int j = 8; j < 15; ++j) EXPECT_NEAR(shares[j] / shares[j - 1], 0.5, 0.05) << j;
}

TEST(Thinning, GivesEachEpochItsShareInEveryFoldAndTheFirstTrajectoriesAll) {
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
