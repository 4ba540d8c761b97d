// What the plan tells the kernel that it may skip.
#include <gtest/gtest.h>

#include "engine/plan/plan.h"
#include "tests/plan/examples.h"

namespace regretta::examples {
namespace {

Plan PlanOf(const Study& study) { return MakePlan(With(study, "kind='nominal'", {64})); }

TEST(Shortcuts, EveryGainWithinTheSafeErrorStabilizes) {
  Dice dice(3);
  for (const int n : {1, 2, 5}) {
    const Plan plan = PlanOf(Dense(n, 1 + n / 3, 1));
    const TruePlant& truth = plan.TruthOf(plan.passes[0]);
    int unstable_further_out = 0;
    for (int trial = 0; trial < 200; ++trial) {
      const Matrix error = truth.At(0).safe_gain_error() * dice(1 + n / 3, n).normalized();
      ASSERT_TRUE(truth.IsStabilizedBy(truth.lqr.K + error)) << n;
      unstable_further_out += truth.IsStabilizedBy(truth.lqr.K + 30 * error) ? 0 : 1;
    }
    EXPECT_GT(unstable_further_out, 0) << n;
  }
}

TEST(Shortcuts, ASingularQAllowsNone) {
  Study study = Dense(3, 1, 1);
  study.system.family.Q = Gram(Matrix::Ones(1, 3));
  const Plan plan = PlanOf(study);
  EXPECT_LT(plan.TruthOf(plan.passes[0]).At(0).safe_gain_error(), 1e-7);
  EXPECT_EQ(plan.nominal.model.inverse_weights.Q.rows, 0);
}

TEST(Shortcuts, CyclicReductionIsNotTriedWhereControlIsCheap) {
  Study study = Dense(3, 1, 1);
  EXPECT_EQ(PlanOf(study).nominal.model.inverse_weights.Q.rows, 3);
  study.system.family.R *= 1e-6;
  EXPECT_EQ(PlanOf(study).nominal.model.inverse_weights.Q.rows, 0);
}

}  // namespace
}  // namespace regretta::examples
