// Whole families: derivatives, regimes, slopes, stable radii and sets of directions.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "engine/model/decompositions.h"
#include "engine/model/directions.h"
#include "engine/model/information.h"
#include "engine/model/regime.h"
#include "engine/model/sensitivity.h"
#include "engine/model/stable_radius.h"
#include "tests/model/examples.h"

namespace regretta::examples {
namespace {

Structure StructureOf(const Family& family, std::optional<double> tolerance = std::nullopt) {
  return AnalyzeStructure(family, Solved(family), tolerance);
}

Plant Times(double factor, const Plant& change) { return {factor * change.A, factor * change.B}; }
Plant Plus(const Plant& a, const Plant& b) { return {a.A + b.A, a.B + b.B}; }

TEST(Sensitivity, MatchesThePapersClosedForms) {
  const Family family = PaperFamily({Visible(), Harmless(), Harmful()});
  const auto derivatives = Sensitivities(family.nominal, Solved(family), family.parameters);
  EXPECT_TRUE(Near(derivatives[0].DP, Diagonal({60.0 / 91, 0})));
  EXPECT_TRUE(Near(derivatives[0].DK, Matrix{{109.0 / 182, 0}}));
  EXPECT_TRUE(Near(derivatives[1].DK, Matrix{{0, 0}}));
  EXPECT_TRUE(Near(derivatives[2].DP, Diagonal({0, 0})));
  EXPECT_TRUE(Near(derivatives[2].DK, Matrix{{0.15, 0}}));
}

TEST(Sensitivity, MixedDerivativeOfTheGainIsAQuarter) {
  const Family family = PaperFamily();
  const auto along_mu = [&](double nu) {
    const Plant plant = family.At(Column({0, nu}));
    return Sensitivities(plant, Solved(plant, family.Q, family.R), {Visible()}).front().DK;
  };
  EXPECT_TRUE(Near((along_mu(1e-5) - along_mu(-1e-5)) / 2e-5, Matrix{{0.25, 0}}, 1e-9));
}

TEST(Regime, ThePapersThreeFamiliesHaveTheThreeRegimes) {
  const Structure identifiable = StructureOf(PaperFamily());
  EXPECT_EQ(identifiable.regime, Regime::kLogarithmic);
  EXPECT_FALSE(identifiable.borderline.has_value());
  EXPECT_TRUE(Near(identifiable.visible_space.Basis(), Column({1, 0})));
  EXPECT_TRUE(Near(identifiable.hidden_space.Basis(), Column({0, 1})));
  EXPECT_EQ(StructureOf(PaperFamily({Harmless()})).regime, Regime::kBounded);

  const Structure harmful = StructureOf(PaperFamily({Harmful()}));
  EXPECT_EQ(harmful.regime, Regime::kSqrt);
  EXPECT_FALSE(harmful.controller_identifiable);
  EXPECT_EQ(harmful.visible_space.dimension(), 0);
}

TEST(Regime, AMemorylessChannelIsInvisibleAndHarmless) {
  const double a = 0.8;
  const Family family{{Diagonal({a, 0}), Diagonal({1, 0.7})},
                      {{Diagonal({1, 0}), Diagonal({0, 0})}, {Diagonal({0, 0}), Diagonal({0, 1})}},
                      Identity(2),
                      Identity(2)};
  const double p = (a * a + std::sqrt(a * a * a * a + 4)) / 2;
  const Lqr lqr = Solved(family);
  EXPECT_TRUE(Near(lqr.P, Diagonal({p, 1})));
  EXPECT_TRUE(Near(lqr.K, Diagonal({a * p / (1 + p), 0})));
  EXPECT_EQ(StructureOf(family).regime, Regime::kLogarithmic);
  EXPECT_TRUE(Near(StructureOf(family).hidden_space.Basis(), Column({0, 1})));
  EXPECT_EQ(DimensionBound(family, lqr, kRankTolerance), 2);
}

TEST(Regime, DirectionsComeBackInTheUsersParameters) {
  const Structure structure = StructureOf(
      PaperFamily({Times(1e-6, Visible()), Plus(Times(2e-6, Visible()), Times(1e-6, Harmful())),
                   Times(1e6, Harmless()), Times(-3e6, Harmless())}));
  EXPECT_TRUE(Near(structure.redundant_space.Basis(), Column({0, 0, 3, 1}) / std::sqrt(10.0)));
  EXPECT_TRUE(Near(structure.visible_space.Basis(), Column({1, 2, 0, 0}) / std::sqrt(5.0), 1e-13));
  EXPECT_TRUE(
      Near(structure.harmful_direction.value(), Column({2, -1, 0, 0}) / std::sqrt(5.0), 1e-3));
  EXPECT_TRUE(
      Near(Gram(SideBySide(structure.redundant_space.Basis(), structure.hidden_space.Basis())),
           Identity(3)));
}

// A study that names a subspace runs plants along its basis, which must not depend on the build.
TEST(Regime, RoundOffDoesNotChooseTheBases) {
  RandomMatrices random(11);
  for (int trial = 0; trial < 10; ++trial) {
    Family family{{0.5 * random(3, 3), random(3, 2)}, {}, Identity(3), Identity(2)};
    if (trial % 2 == 0) family.unknown = Unknown::kAB;
    for (int i = 0; trial % 2 == 1 && i < 13; ++i)
      family.parameters.push_back({random(3, 3), random(3, 2)});
    const Structure before = StructureOf(family);
    family.nominal.A += 1e-15 * random(3, 3);
    const Structure after = StructureOf(family);
    EXPECT_TRUE(Near(after.visible_space.factor(), before.visible_space.factor(), 1e-9)) << trial;
    EXPECT_TRUE(Near(after.hidden_space.factor(), before.hidden_space.factor(), 1e-9)) << trial;
  }
}

TEST(Regime, NoParametersOrZeroOnesAreBounded) {
  EXPECT_EQ(StructureOf(PaperFamily({})).regime, Regime::kBounded);
  const Structure zero = StructureOf(PaperFamily({Times(0, Visible())}));
  EXPECT_EQ(zero.regime, Regime::kBounded);
  EXPECT_EQ(zero.redundant_space.dimension(), 1);
}

TEST(Regime, ARoundedModelIsBorderlineUntilAToleranceSettlesIt) {
  Plant rounded = Harmful();
  rounded.A(0, 0) = 0.300001;
  const Structure structure = StructureOf(PaperFamily({rounded}));
  EXPECT_EQ(structure.regime, Regime::kLogarithmic);
  const Borderline other = structure.borderline.value();
  EXPECT_EQ(other.regime, Regime::kSqrt);
  EXPECT_EQ(other.invisible_dimension, 1);
  // 1e-6 over the norm of [0.3, 1/√2] and over k = √(1 + 2·0.3²).
  EXPECT_TRUE(Near(Column(other.singular_values), Scalar(1e-6 / std::sqrt(0.59 * 1.18)), 1e-5));

  const Structure settled = StructureOf(PaperFamily({rounded}), 1e-4);
  EXPECT_EQ(settled.regime, Regime::kSqrt);
  EXPECT_FALSE(settled.borderline.has_value());
}

TEST(Regime, AnUnobservablePlantHasASplitButNoRegime) {
  Family family = PaperFamily();
  family.Q(1, 1) = 0;
  const Structure structure = StructureOf(family);
  EXPECT_FALSE(structure.observable);
  EXPECT_FALSE(structure.regime.has_value());
  EXPECT_TRUE(Near(structure.hidden_space.Basis(), Column({0, 1})));
}

TEST(Regime, SeparateEntriesAreNeverRedundantHoweverIllConditionedPIs) {
  Family family{
      {Diagonal({1.2, 1.2001}), Column({1, 1})}, EachEntry(2, 1, true), Identity(2), Scalar(1)};
  const Structure structure = StructureOf(family);
  EXPECT_EQ(structure.regime, Regime::kSqrt);
  EXPECT_EQ(structure.redundant_space.dimension(), 0);
  EXPECT_EQ(structure.invisible_dimension(), 2);
  EXPECT_FALSE(structure.borderline.has_value());
}

TEST(Slopes, MatchTheClosedFormsOfThePapersFamily) {
  const Family family = PaperFamily();
  const Matrix W = 0.2 * Identity(2);
  const Slopes slopes = PredictSlopes(family, Solved(family), Subspace(Column({1, 0})), W);
  const double trace = 2 * std::pow(109.0 / 182, 2) * 0.2 / 1.25;
  EXPECT_NEAR(slopes.Efficient(1), trace, 1e-15);
  EXPECT_NEAR(slopes.Fce(2), 0.33118, 1e-6);
  EXPECT_NEAR(slopes.PooledFce(1.25), 0.129, 5e-4);
  EXPECT_TRUE(Near(FisherInformation(family, Solved(family), W, 2), Diagonal({2.5 / 0.91, 0})));
}

TEST(Slopes, MatchTheirDefinitionEntryByEntry) {
  RandomMatrices random(4);
  Family family{{random(3, 3), random(3, 2)}, {}, Identity(3), Diagonal({1, 3})};
  for (int i = 0; i < 4; ++i) family.parameters.push_back({random(3, 3), random(3, 2)});
  const Matrix W = Gram(random(4, 3));
  const Lqr lqr = Solved(family);
  const Matrix Sigma = SolveLyapunov(lqr.F, W).value();
  const auto derivatives = Sensitivities(family.nominal, lqr, family.parameters);
  const auto Z = [&](int i) -> Matrix {
    return family.parameters[i].A - family.parameters[i].B * lqr.K;
  };
  const auto traces = [](const Matrix& left, const auto& X, const Matrix& right) {
    Matrix table(4, 4);
    for (int i = 0; i < 16; ++i)
      table(i) = (X(i / 4).transpose() * left * X(i % 4) * right).trace();
    return table;
  };
  const Matrix H = traces(
      lqr.S, [&](int i) { return derivatives[i].DK; }, Sigma);
  const Matrix information = traces(InvertPositiveDefinite(W), Z, Sigma);
  const Matrix bread = InvertPositiveDefinite(traces(Identity(3), Z, Identity(3)));
  const Matrix C = bread * traces(W, Z, InvertPositiveDefinite(Sigma)) * bread;

  const Slopes slopes = PredictSlopes(family, lqr, Subspace(Identity(4)), W);
  EXPECT_TRUE(Near(FisherInformation(family, lqr, W, 1), information, 1e-12));
  EXPECT_NEAR(slopes.trace_hc / (H * C).trace(), 1, 1e-11);
  EXPECT_NEAR(slopes.trace_hi / SolvePositiveDefinite(information, H).trace(), 1, 1e-11);
  EXPECT_NEAR(slopes.trace_c / C.trace(), 1, 1e-11);

  const Matrix inverse = InvertPositiveDefinite(information);
  const Matrix J = traces(
      InvertPositiveDefinite(W), [&](int i) { return family.parameters[i].B; },
      InvertPositiveDefinite(lqr.S));
  EXPECT_NEAR(slopes.trace_i_inverse / inverse.trace(), 1, 1e-11);
  EXPECT_NEAR(slopes.exploration_horizon / (H * inverse * J * inverse).trace(), 0.5, 1e-11);
}

TEST(Slopes, OfASingularNoiseAreItsLimitOrUndefined) {
  const Family family = PaperFamily({Visible()});
  const auto slopes = [&](const Family& which, double second) {
    return PredictSlopes(which, Solved(which), Subspace(Scalar(1)), Diagonal({1, second}));
  };
  EXPECT_TRUE(std::isnan(slopes(family, 0).trace_hc));  // nothing excites the second state

  Family coupled = family;
  coupled.nominal.A(1, 0) = 0.5;
  EXPECT_NEAR(slopes(coupled, 0).trace_hc / slopes(coupled, 1e-10).trace_hc, 1, 1e-8);
  EXPECT_TRUE(std::isnan(slopes(coupled, 0).trace_hi));
}

TEST(Slopes, StudentInformationMatchesQuadrature) {
  constexpr double kDegrees = 7;
  double mass = 0;
  double information = 0;
  for (int k = -20000; k <= 20000; ++k) {
    const double z = 0.01 * k;
    const double density = std::pow(1 + z * z / (kDegrees - 2), -(kDegrees + 1) / 2);
    mass += density;
    information += density * std::pow((kDegrees + 1) * z / (kDegrees - 2 + z * z), 2);
  }
  EXPECT_NEAR(NoiseInformation(kernels::Law::kStudentT, kDegrees).value(), information / mass,
              1e-9);
  EXPECT_FALSE(NoiseInformation(kernels::Law::kUniform, 0).has_value());
}

TEST(StableRadius, InThePapersFamilyFollowsTheScaleOfTheParameters) {
  for (const double scale : {1e-6, 1.0, 1e6, 1e9}) {
    const Family family = PaperFamily({Times(1 / scale, Visible()), Times(1 / scale, Harmless())});
    const Lqr lqr = Solved(family);
    EXPECT_NEAR(StableRadius(family, lqr, Subspace(Column({1, 0}))) / scale, 0.46, 0.005);
    EXPECT_NEAR(DefaultMatrixRadius(family, lqr, Subspace(Column({1, 0})), 0.45 * scale),
                1.05 * 0.82, 0.006);
  }
}

TEST(StableRadius, EndsWhereTheWorstScalarPairTurnsUnstable) {
  const Family family{{Scalar(1.5), Scalar(1)}, {{Scalar(1), Scalar(0)}}, Scalar(1), Scalar(1)};
  const auto worst_loop = [&](double r) {
    const auto gain = [&](double eta) {
      return Solved(family.At(Scalar(eta)), family.Q, family.R).K(0);
    };
    return std::max(1.5 + r - gain(-r), gain(r) - 1.5 + r);
  };
  const double radius = UnrestrictedStableRadius(family, Solved(family));
  EXPECT_LT(worst_loop(radius), 1);
  EXPECT_GT(worst_loop(1.001 * radius), 1);
}

TEST(StableRadius, KeepsHalfOfTheVisibility) {
  // Only b is unknown, so σ_min(L_K) = |K|, which halves long before this loop can turn unstable.
  const Family family{{Scalar(0.1), Scalar(0.1)}, {{Scalar(0), Scalar(1)}}, Scalar(1), Scalar(1)};
  const Lqr lqr = Solved(family);
  const double radius = StableRadius(family, lqr, Subspace(Scalar(1)));
  EXPECT_NEAR(Solved(family.At(Scalar(-radius)), family.Q, family.R).K(0) / lqr.K(0), 0.5, 1e-3);
  EXPECT_GT(UnrestrictedStableRadius(family, lqr), 10 * radius);
}

TEST(StableRadius, IsInfiniteIfNoPairCanFail) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Family harmful = PaperFamily({Harmful()});
  EXPECT_EQ(StableRadius(harmful, Solved(harmful), Subspace(Matrix(1, 0))), kInfinity);
  EXPECT_LT(UnrestrictedStableRadius(harmful, Solved(harmful)), 10);
  EXPECT_EQ(UnrestrictedStableRadius(PaperFamily({}), Solved(harmful)), kInfinity);
}

TEST(Directions, AreEvenOnTheCircleAndTwoOnTheLine) {
  const std::vector<Vector> circle = SpreadDirections(2, 12);
  ASSERT_EQ(circle.size(), 12U);
  EXPECT_TRUE(Near(circle[0], Column({1, 0}), 0));
  EXPECT_TRUE(Near(circle[3], Column({0, 1}), 0));
  for (int k = 0; k < 12; ++k)
    EXPECT_NEAR(circle[k].dot(circle[(k + 1) % 12]), std::sqrt(0.75), 1e-15);
  EXPECT_EQ(SpreadDirections(1, 24).size(), 2U);
  EXPECT_EQ(DefaultDirections(1).size(), 2U);
  EXPECT_EQ(DefaultDirections(5).size(), 14U);
}

TEST(Directions, AreUnitVectorsThatKeepApart) {
  for (const int dimension : {2, 3, 4, 9}) {
    for (const auto& set :
         {SpreadDirections(dimension, dimension * 4), DefaultDirections(dimension)}) {
      for (std::size_t i = 0; i < set.size(); ++i) {
        EXPECT_NEAR(set[i].norm(), 1, 1e-15);
        for (std::size_t k = 0; k < i; ++k) EXPECT_LT(set[i].dot(set[k]), 0.85);
      }
    }
  }
}

}  // namespace
}  // namespace regretta::examples
