// Families with whole matrices unknown, against the same parameters listed one by one.
#include <gtest/gtest.h>
#include <oneapi/tbb/task_arena.h>

#include <stdexcept>

#include "engine/model/decompositions.h"
#include "engine/model/directions.h"
#include "engine/model/fit.h"
#include "engine/model/information.h"
#include "engine/model/regime.h"
#include "engine/model/sensitivity.h"
#include "engine/model/stable_radius.h"
#include "tests/model/examples.h"

namespace regretta::examples {
namespace {

Family WithUnknown(Unknown unknown, int states, int inputs) {
  RandomMatrices random(states + inputs);
  return {{1.5 / std::sqrt(states) * random(states, states), random(states, inputs)},
          {},
          Gram(random(2 * states, states)),
          Gram(random(2 * inputs, inputs)),
          unknown};
}

// Entries of −1 keep the list from being recognized as a Kronecker form. So θ changes its sign.
Family ListedNegatively(const Family& family) {
  Family listed{family.nominal, {}, family.Q, family.R};
  for (int i = 0; i < family.dimension(); ++i) {
    listed.parameters.push_back({-family.Parameter(i).A, -family.Parameter(i).B});
  }
  return listed;
}

Matrix Projector(const Subspace& space) { return Gram(space.Basis().transpose()); }

TEST(Unknown, RunsRowByRowWithAFirst) {
  const Family family = WithUnknown(Unknown::kAB, 2, 2);
  const Plant change = family.Change(Column({1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(change.Joined(), (Matrix{{1, 2, 5, 6}, {3, 4, 7, 8}}));
  EXPECT_EQ(WithUnknown(Unknown::kB, 2, 1).Parameter(1).Joined(), (Matrix{{0, 0, 0}, {0, 0, 1}}));
}

TEST(Unknown, AgreesWithTheListedParameters) {
  for (const Family& family : {WithUnknown(Unknown::kA, 4, 2), WithUnknown(Unknown::kB, 4, 2),
                               WithUnknown(Unknown::kB, 2, 3), WithUnknown(Unknown::kAB, 3, 2)}) {
    SCOPED_TRACE(family.dimension());
    const Family listed = ListedNegatively(family);
    const Lqr lqr = Solved(family);
    const Matrix W = Gram(RandomMatrices(1)(6, family.states()));
    const Structure rows = AnalyzeStructure(family, lqr, std::nullopt);
    const Structure dense = AnalyzeStructure(listed, lqr, std::nullopt);
    ASSERT_TRUE(rows.visible_space.form() && !dense.visible_space.form());
    EXPECT_EQ(rows.regime, dense.regime);
    EXPECT_TRUE(Near(Projector(rows.visible_space), Projector(dense.visible_space), 1e-12));
    EXPECT_TRUE(Near(Projector(rows.hidden_space), Projector(dense.hidden_space), 1e-12));
    EXPECT_NEAR(rows.margins.visibility.smallest_kept.value(),
                dense.margins.visibility.smallest_kept.value(), 1e-12);
    EXPECT_NEAR(rows.margins.harm.value_or(0), dense.margins.harm.value_or(0), 1e-12);
    EXPECT_TRUE(Near(rows.harmful_direction.value_or(Vector()),
                     dense.harmful_direction.value_or(Vector()), 1e-10));
    const Vector shape = Vector::LinSpaced(family.inputs(), 1, 2);
    EXPECT_TRUE(Near(Scalar(HiddenLoss(family, lqr, W, rows, shape)),
                     Scalar(HiddenLoss(listed, lqr, W, dense, shape)), 1e-11));

    const auto traces = [&](const Family& which, const Structure& structure) {
      const Slopes slopes = PredictSlopes(which, lqr, structure.visible_space, W);
      return Column({slopes.trace_hc, slopes.trace_hi, slopes.trace_c, slopes.trace_i_inverse,
                     slopes.exploration_horizon});
    };
    EXPECT_TRUE(Near(traces(family, rows), traces(listed, dense), 1e-11));
    EXPECT_EQ(StableRadius(family, lqr, rows.visible_space),
              StableRadius(listed, lqr, dense.visible_space));
  }
}

TEST(Unknown, HidesTheDirectionsOfTheGainAtTheLargestSize) {
  const Family family = WithUnknown(Unknown::kAB, 64, 64);
  const Lqr lqr = Solved(family);
  const Structure structure = AnalyzeStructure(family, lqr, std::nullopt);
  EXPECT_EQ(structure.regime, Regime::kSqrt);
  EXPECT_EQ(structure.visible_space.dimension(), 4096);
  const Vector theta = RandomMatrices(1)(8192, 1);
  const Vector hidden = structure.hidden_space.Project(theta);
  EXPECT_TRUE(Near(hidden + structure.visible_space.Project(theta), theta, 1e-13));
  EXPECT_TRUE(Near(family.Change(hidden).A, family.Change(hidden).B * lqr.K, 1e-11));
  EXPECT_EQ(DefaultDirections(8192).size(), 36U);
}

TEST(HiddenLoss, HasItsClosedFormWhenEverythingIsUnknown) {
  const Family family = WithUnknown(Unknown::kAB, 3, 2);
  const Lqr lqr = Solved(family);
  const Matrix W = Gram(RandomMatrices(1)(6, 3));
  const Matrix PF = lqr.P * lqr.F;
  const double kappa = (W * PF * SolveLyapunov(lqr.F, W).value() * PF.transpose()).trace();
  EXPECT_NEAR(
      HiddenLoss(family, lqr, W, AnalyzeStructure(family, lqr, std::nullopt), Vector::Ones(2)) /
          kappa,
      InvertPositiveDefinite(lqr.S).trace(), 1e-12);
}

TEST(LyapunovTerms, SolveTheEquationOfASlowDefectiveLoop) {
  const Matrix F{{0.999, 0.001, 0}, {0, 0.999, 0.001}, {0, 0, 0.999}};
  const Matrix W = Gram(RandomMatrices(2)(3, 3));
  Matrix X = Matrix::Zero(3, 3);
  for (const Matrix& term : LyapunovTerms(F)) X += term * W * term.transpose();
  EXPECT_TRUE(Near(X, SolveLyapunov(F, W).value(), 1e-12));
}

TEST(Fit, FindsTheLeastThetaAndTheDistanceThatIsLeft) {
  const Family of_b = WithUnknown(Unknown::kB, 2, 1);
  Plant plant = of_b.At(Column({1, 2}));
  plant.A(0, 1) += 0.5;
  EXPECT_TRUE(Near(FitPlant(of_b, plant).theta, Column({1, 2})));
  EXPECT_NEAR(FitPlant(of_b, plant).distance, 0.5, 1e-15);

  const Family twins =
      PaperFamily({Visible(), Visible(), {1e-9 * Harmful().A, 1e-9 * Harmful().B}});
  const PlantFit fit = FitPlant(twins, twins.At(Column({0.2, 0, 3e8})));
  EXPECT_TRUE(Near(fit.theta.cwiseQuotient(Column({0.1, 0.1, 3e8})), Column({1, 1, 1}), 1e-13));
  EXPECT_EQ(fit.distance, 0);
  EXPECT_NEAR(FitPlant(PaperFamily({}), PaperFamily().At(Column({1, 0}))).distance, std::sqrt(1.25),
              1e-15);
}

TEST(StableRadius, IsTheSameOnAnyNumberOfThreadsAndStopsWhenTold) {
  const Family family = WithUnknown(Unknown::kB, 17, 2);
  const Lqr lqr = Solved(family);
  const auto radius_on = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return UnrestrictedStableRadius(family, lqr); });
  };
  EXPECT_EQ(radius_on(1), radius_on(2));
  EXPECT_THROW(
      (void)UnrestrictedStableRadius(family, lqr, [] { throw std::runtime_error("stop"); }),
      std::runtime_error);
}

}  // namespace
}  // namespace regretta::examples
