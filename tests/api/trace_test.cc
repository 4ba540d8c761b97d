// A trace is the run's own trajectory, and shows that the trigger and the safeguard act as stated.
#include "engine/api/trace.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "engine/model/decompositions.h"
#include "tests/api/results.h"

namespace regretta::examples {
namespace {

// The first policy's, with a column for each step.
Matrix PathOf(const Dataset& trace, const char* name) {
  const std::vector<double>& values = trace[name].all();
  const std::size_t steps = trace.Size("time");
  return Eigen::Map<const Matrix>(
      values.data(), static_cast<Eigen::Index>(values.size() / trace.Size("policy") / steps),
      static_cast<Eigen::Index>(steps));
}

Matrix GainAt(const Matrix& gains, Eigen::Index t, Eigen::Index states) {
  return Vector(gains.col(t)).reshaped(states, gains.rows() / states).transpose();
}

TEST(Traces, HaveTheLossThatTheRunGaveTheTrajectory) {
  Study singular = Dense(3, 2, 3, 1);
  singular.noise.W = Gram(Dice(5)(2, 3));
  for (const char* policy :
       {"kind='nominal'", "kind='fce', warmup={}", "kind='ce', exploration_std=0.2", "kind='dual'",
        "kind='thompson', growth='determinant'",
        "kind='pooled_fce', safeguard={state_norm=3, steps=4}"}) {
    for (Study study : {Dense(3, 2, 3, 1), singular}) {
      study = With(study, policy, {100, 3000}, 40);
      study.sampling.keep_trajectories = true;
      const Dataset results = Results(study);
      const std::int64_t worst = CountOf(results, "worst_trajectory", 1);
      const double loss = ValueOf(results, "bellman_loss", 40 + worst);
      EXPECT_NEAR(PathOf(Trace(study, {.trajectory = worst}), "loss").sum(), loss, 1e-9 * loss)
          << policy;
    }
  }
}

TEST(Traces, FollowThePlantOnRecordedNoise) {
  Study study =
      With(Dense(3, 2, 3, 1), "kind='ce', exploration_std=0, growth='determinant'", {150});
  study.noise.law = Law::kRecorded;
  study.noise.samples = 7 * Dice(2)(150, 3);
  const Dataset trace = Trace(study);
  const Matrix x = PathOf(trace, "x");
  const Matrix u = PathOf(trace, "u");
  const auto [A, B] = study.system.family.At(VectorOf(trace["true_parameter"].all()));
  const Matrix next = A * x + B * u + study.noise.samples.transpose();
  EXPECT_LT((x.col(0) - study.system.x0).norm(), 1e-13);
  EXPECT_LT((x.rightCols(149) - next.leftCols(149)).norm(), 1e-12);
  EXPECT_LT((u.col(149) + GainAt(PathOf(trace, "gain"), 149, 3) * x.col(149)).norm(), 1e-13);
}

TEST(Traces, RefuseAHorizonThatWasLeapt) {
  Study study = With(Paper(), "kind='fce'", {100, 5000});
  study.sampling.leap_after = 1024;
  EXPECT_THAT([&] { Trace(study); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("leap_after")));
  EXPECT_EQ(Trace(study, {.horizon = 100}).Size("time"), 100);
}

TEST(DeterminantTrigger, UpdatesJustWhenTheDeterminantHasDoubledWithinItsBounds) {
  const Study study = With(
      Dense(3, 2, 3, 1),
      "kind='ce', exploration_std=0.3, ridge=2, growth='determinant', min_epoch=3, max_epoch=150",
      {3000});
  const Dataset trace = Trace(study, {.trajectory = 21});
  Matrix z(5, 3000);
  z << PathOf(trace, "x"), PathOf(trace, "u");
  const Matrix gains = PathOf(trace, "gain");
  const auto determinant = [](const Matrix& V) { return SymmetricEigenvalues(V).prod(); };
  Matrix V = 2 * Matrix::Identity(5, 5);
  double last = determinant(V);
  for (int t = 0, age = 1; t + 1 < z.cols(); ++t, ++age) {
    V += Gram(z.col(t).transpose());
    const bool due = (determinant(V) > 2 * last && age >= 3) || age == 150;
    ASSERT_EQ(gains.col(t + 1) != gains.col(t), due) << t;
    if (due) std::tie(last, age) = std::pair(determinant(V), 0);
  }
}

// A trace takes every step on its own, while a run takes strides and checks them afterwards.
TEST(Strides, GiveTheLossOfSingleSteps) {
  for (const int states : {3, 10, 28}) {
    for (const std::string growth : {"2", "'determinant'"}) {
      for (const double norm : {1.5 * std::sqrt(states) + 3, 1e3}) {
        const Study study = With(Dense(states, 2, 3, 1),
                                 fmt::format("kind='ce', exploration_std=0.3, growth={}, "
                                             "safeguard={{state_norm={}, steps=4}}",
                                             growth, norm),
                                 {6000});
        const double stepped = PathOf(Trace(study), "loss").sum();
        EXPECT_NEAR(ValueOf(Results(study), "bellman_loss_mean"), stepped, 1e-9 * stepped)
            << states << ' ' << growth << ' ' << norm;
      }
    }
  }
}

TEST(Safeguard, PlaysTheFirstGainForItsStepsOnceTheStatePassesTheBound) {
  Study study = With(Dense(3, 2, 3, 1),
                     "kind='ce', exploration_std=0.3, safeguard={state_norm=3, steps=4}", {600});
  study.system.gain = 0.1 * Dice(3)(2, 3);
  const Dataset trace = Trace(study, {.trajectory = 5});
  const Matrix x = PathOf(trace, "x");
  const Matrix u = PathOf(trace, "u");
  int guarded = 0;
  for (int t = 0, left = 0; t < x.cols(); ++t, left = std::max(left - 1, 0)) {
    if (left == 0 && x.col(t).norm() > 3) left = 4;
    ASSERT_EQ((u.col(t) + *study.system.gain * x.col(t)).norm() < 1e-12, left > 0) << t;
    guarded += left > 0 ? 1 : 0;
  }
  EXPECT_GT(guarded, 20);
  EXPECT_LT(guarded, 500);
}

// Its regression mixes two closed loops, which would bias it if it took them for its own.
TEST(Safeguard, LeavesFceConsistent) {
  Study study = With(Paper(), "kind='fce', safeguard={state_norm=1, steps=3}", {1 << 14}, 16);
  study.truth = FixedAt(VectorOf({0.1, 0}));
  study.system.gain = VectorOf({0.7, 0}).transpose();
  EXPECT_LT(ValueOf(Results(study), "final_parameter_error_mean"), 0.015);
}

}  // namespace
}  // namespace regretta::examples
