// One plant at a time: the decompositions, the assumptions, the Riccati equation and the horizon.
#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "engine/model/assumptions.h"
#include "engine/model/coordinates.h"
#include "engine/model/decompositions.h"
#include "engine/model/horizon.h"
#include "engine/model/lqr.h"
#include "engine/model/riccati.h"
#include "tests/model/examples.h"

namespace regretta::examples {
namespace {

TEST(Products, MatchEigensForEveryKindOfOperand) {
  RandomMatrices random(4);
  const Matrix X = random(9, 9);
  const Matrix Y = random(9, 9);
  const auto expect_alike = [](const auto& left, const auto& right) {
    EXPECT_TRUE(Near(left * right, Matrix(left).lazyProduct(Matrix(right))));
  };
  expect_alike(X.transpose(), Y.transpose());
  expect_alike(X.block(1, 2, 3, 4), Y.block(4, 1, 4, 5));
  expect_alike(X.transpose(), Y.row(2).transpose());
  expect_alike(X.row(1), Y);
  expect_alike(X.col(1), Y.row(3));
  expect_alike(X - Y, X.cwiseAbs());
  expect_alike(X.col(0).asDiagonal(), Y);
  expect_alike(X, Y.col(0).asDiagonal());
  expect_alike(X.leftCols(0), Y.topRows(0));
}

// X V = U diag(values), for a U with orthonormal columns.
void ExpectAnSvd(const Matrix& X, const Svd& svd) {
  EXPECT_TRUE(Near(Gram(svd.V), Identity(X.cols())));
  EXPECT_TRUE(Near(Gram(X * svd.V), svd.values.cwiseAbs2().asDiagonal(), 1e-13));
}

TEST(Decompositions, SvdResolvesValuesTwelveDigitsApart) {
  RandomMatrices random(1);
  const Matrix values = Column({1, 1, 1e-2, 1e-5, 1e-9, 1e-12, 0});
  const Matrix tall =
      OrthonormalBasis(random(12, 7)) * values.col(0).asDiagonal() * OrthonormalBasis(random(7, 7));
  for (const Matrix& X : {tall, Matrix(tall.transpose())}) {
    const Svd svd = RightSvd(X);
    EXPECT_TRUE(Near(svd.values.head(7), values, 3e-14));
    ExpectAnSvd(X, svd);
    const Matrix U = Range(X, 1e-13);
    EXPECT_TRUE(Near(Gram(U), Identity(6)));
    EXPECT_TRUE(Near(U * U.transpose() * X, X, 1e-13));
  }
}

// Rank tests meet these all the time, and Eigen 3.4's BDCSVD fails on about one in ten.
TEST(Decompositions, SvdHandlesManyEqualValues) {
  RandomMatrices random(7);
  for (int n = 17; n < 40; ++n) {
    const Vector values = (random(n, 1).array() > -0.3).cast<double>();
    const Matrix X =
        OrthonormalBasis(random(n, n)) * values.asDiagonal() * OrthonormalBasis(random(n, n));
    ExpectAnSvd(X, RightSvd(X));
  }
}

TEST(Decompositions, ComplementIsAccurateInRowsOfTinyScale) {
  const Matrix complement = OrthonormalComplement(Matrix{{1e-20, 2e-20}, {1e-20, 0}, {1, 1}});
  EXPECT_NEAR(complement(0, 0) / complement(1, 0), 1, 1e-14);
  EXPECT_NEAR(complement(2, 0) / complement(1, 0), -2e-20, 1e-34);
}

TEST(Decompositions, SpectralRadiusIgnoresUnits) {
  const Matrix A{{0.5, 0.2, 0.2}, {0.2, 0.5, 0.2}, {0.2, 0.2, 0.5}};
  EXPECT_NEAR(SpectralRadius(Diagonal({1e-12, 1, 1e12}) * A * Diagonal({1e12, 1, 1e-12})), 0.9,
              1e-14);
}

TEST(Assumptions, DefinitenessIgnoresUnitsAndForgivesRoundOff) {
  const Matrix c = Column({0.1, 0.7, 0.3});
  EXPECT_TRUE(IsPositiveSemidefinite(c * c.transpose()));
  EXPECT_FALSE(IsPositiveDefinite(c * c.transpose()));
  EXPECT_TRUE(IsPositiveDefinite(Diagonal({1e-30, 1e30})));
  EXPECT_TRUE(IsPositiveSemidefinite(Diagonal({0, 1})));
  EXPECT_FALSE(IsPositiveDefinite(Diagonal({0, 1})));
  EXPECT_FALSE(IsPositiveSemidefinite(Diagonal({-1e-30, 1})));
  EXPECT_FALSE(IsPositiveSemidefinite(Matrix{{0, 1e-20}, {1e-20, 1}}));
  EXPECT_FALSE(IsPositiveSemidefinite(Scalar(std::numeric_limits<double>::quiet_NaN())));
}

TEST(Assumptions, AWeakButRealCouplingCounts) {
  EXPECT_TRUE(IsStabilizable({Diagonal({1.2, 0.5}), Column({1e-30, 1})}));
  EXPECT_TRUE(IsStabilizable({Matrix{{0.5, 0}, {1e-30, 2}}, Column({1, 0})}));
  EXPECT_FALSE(IsStabilizable({Matrix{{0.5, 1e30}, {0, 2}}, Column({1, 0})}));
  EXPECT_TRUE(IsObservable(Matrix{{1, 1e-20}, {0, 1}}, Diagonal({1, 0})));
  EXPECT_FALSE(IsObservable(Diagonal({2, 0.5}), Diagonal({1, 0})));
  EXPECT_TRUE(IsDetectable(Diagonal({2, 0.5}), Diagonal({1, 0})));
}

TEST(Assumptions, AModeHiddenBehindALongChainIsFound) {
  constexpr int kStates = 40;
  RandomMatrices random(2);
  Plant plant{0.2 * random(kStates, kStates), random(kStates, 1)};
  const Matrix T = OrthonormalBasis(random(kStates, kStates));
  EXPECT_TRUE(IsStabilizable(plant));
  plant.A.row(0).setZero();
  plant.A(0, 0) = 1.5;
  plant.B(0, 0) = 0;
  EXPECT_FALSE(IsStabilizable({T * plant.A * T.transpose(), T * plant.B}));
}

TEST(Lqr, RefusesModesHiddenByAChangeOfCoordinates) {
  const Matrix jordan{{-1, 2, -1}, {-2.5, 3.5, -1.5}, {-1, 1, 0}};
  const Matrix rotation{{-5, 4, -2}, {-7.5, 5.5, -2.5}, {-2, 1, 0}};
  const Matrix blind_to_jordan{{5, -5, 3}, {-5, 5, -3}, {3, -3, 2}};
  const Matrix blind_to_rotation{{1, -1, 1}, {-1, 1, -1}, {1, -1, 1}};
  const auto failure = [](const Plant& plant, const Matrix& Q) {
    return std::get<LqrFailure>(SolveLqr(plant, Q, Scalar(1)));
  };
  EXPECT_EQ(failure({jordan, Column({1, 2, 2})}, Identity(3)), LqrFailure::kNotStabilizable);
  EXPECT_EQ(failure({jordan, Column({1, 3, 3})}, blind_to_jordan), LqrFailure::kNotDetectable);
  EXPECT_EQ(failure({rotation, Column({1, 3, 3})}, blind_to_rotation), LqrFailure::kNotDetectable);
  EXPECT_EQ(failure({Scalar(1e200), Scalar(1)}, Scalar(1)), LqrFailure::kNoConvergence);
}

TEST(Lqr, ARefusalNamesTheEigenvalueAndTheStates) {
  const auto reason = [](const Plant& plant, const Matrix& Q) {
    return Describe(std::get<LqrFailure>(SolveLqr(plant, Q, Scalar(1))), plant, Q);
  };
  using testing::HasSubstr;
  EXPECT_THAT(reason({Matrix{{1, 0.1}, {0, 1}}, Column({0.005, 0.1})}, Diagonal({0, 1})),
              HasSubstr("does not see the mode with eigenvalue 1, which lies in state 1 "));
  EXPECT_THAT(
      reason({Matrix{{0.5, 1, 1}, {0, 0.6, 0.9}, {0, -0.9, 0.6}}, Column({1, 0, 0})}, Identity(3)),
      HasSubstr(
          "cannot reach the mode with eigenvalues 0.6 ± 0.9i, which lies in states 2 and 3 "));
  EXPECT_THAT(reason({Diagonal({-1.5, 0.5, -1.5}), Column({1, 1, 2})}, Identity(3)),
              HasSubstr("eigenvalue -1.5, which lies in states 1 and 3 "));
}

TEST(Lqr, TheQuickRouteOfALargePlantAgreesWithTheRefinedOne) {
  RandomMatrices random(6);
  Plant plant{0.4 * random(20, 20), random(20, 8)};
  ASSERT_TRUE(RiccatiByDoubling(plant, Identity(20), Identity(8)).value().accurate);
  EXPECT_TRUE(Near(Solved(plant, Identity(20), Identity(8)).K,
                   RiccatiByNewton(plant, Identity(20), Identity(8)).value().K, 1e-12));
  plant.A.row(0) = Identity(20).row(0);
  plant.B.row(0).setZero();
  EXPECT_EQ(std::get<LqrFailure>(SolveLqr(plant, Identity(20), Identity(8))),
            LqrFailure::kNotStabilizable);
}

TEST(Lqr, MatchesThePapersNominalSolution) {
  const Lqr lqr = Solved(PaperFamily());
  EXPECT_TRUE(Near(lqr.P, Identity(2)));
  EXPECT_TRUE(Near(lqr.S, Scalar(2)));
  EXPECT_TRUE(Near(lqr.K, Matrix{{0.3, 0}}));
  EXPECT_TRUE(Near(lqr.F, Diagonal({0.3, 0})));
}

// The scalar solution with B = R = 1, for |a| ≥ 1, where nothing in the formula cancels.
double ScalarGain(double a, double q) {
  const double half = ((a - 1) * (a + 1) + q) / 2;
  const double p = half + std::sqrt(half * half + q);
  return a * p / (1 + p);
}

TEST(Lqr, StabilizesAModeThatTheCostBarelySees) {
  for (const double a : {1.0, 1.01, 1e4}) {
    for (const double q : {1e-14, 1e-24}) {
      const Lqr lqr = Solved({Diagonal({0.5, a}), Identity(2)}, Diagonal({1, q}), Identity(2));
      EXPECT_NEAR(lqr.K(1, 1) / ScalarGain(a, q), 1, 1e-14) << a << ' ' << q;
    }
  }
}

TEST(Lqr, CheapControlOfOneOutputIsDeadbeat) {
  // c'B ≠ 0 and the zeros are stable, so K tends to c'A/c'B as R does to 0.
  const Plant plant{Matrix{{1.1, 0.5, 0}, {0.25, -0.5, 0.25}, {0, 0.5, 0.25}}, Column({2, 1, 0})};
  for (const double r : {1e-16, 1e-24}) {
    EXPECT_TRUE(Near(Solved(plant, Diagonal({1, 0, 0}), Scalar(r)).K, plant.A.topRows(1) / 2));
  }
}

TEST(Lqr, CheapTwinActuatorsShareTheWorkByTheirCosts) {
  const Lqr lqr = Solved({Scalar(2), Matrix{{1, 1}}}, Scalar(1), Diagonal({1e-17, 3e-17}));
  EXPECT_TRUE(Near(lqr.K, Column({1.5, 0.5}), 1e-13));
}

TEST(Lqr, DearControlMirrorsTheUnstablePoles) {
  for (const double gap : {1e-1, 1e-4, 1e-6, 1e-7}) {
    const double a = 1.25;
    const double b = a + gap;
    const Lqr lqr = Solved({Diagonal({a, b}), Column({1, 1})}, 1e-30 * Identity(2), Scalar(1));
    const Matrix placed{{(a - 1 / a) * (a - 1 / b) / (a - b), (b - 1 / a) * (b - 1 / b) / (b - a)}};
    EXPECT_TRUE(Near(lqr.K, placed, 1e-12)) << gap;
  }
}

TEST(Lqr, GainFollowsTheUnitsOfStatesAndCosts) {
  RandomMatrices random(3);
  const Plant plant{random(3, 3), random(3, 2)};
  const Matrix K = Solved(plant, Identity(3), Identity(2)).K;
  const Matrix T = Diagonal({1e-9, 1, 1e9});
  const Matrix inverse = Diagonal({1e9, 1, 1e-9});
  for (const double cost : {1e-20, 1e20}) {
    const Lqr lqr =
        Solved({T * plant.A * inverse, T * plant.B}, cost * inverse * inverse, cost * Identity(2));
    EXPECT_TRUE(Near(lqr.K * T, K, 1e-13));
  }
}

TEST(Lqr, SolvesAPlantThatIsOnlyDetectable) {
  const Lqr lqr = Solved({Diagonal({2, 0.5}), Column({1, 1})}, Diagonal({1, 0}), Scalar(1));
  EXPECT_TRUE(Near(lqr.K, Matrix{{ScalarGain(2, 1), 0}}));
  EXPECT_EQ(lqr.P(1, 1), 0);
}

TEST(Lqr, StatesThatNeverReachTheCostGetExactZerosInAnyUnits) {
  RandomMatrices random(9);
  for (int trial = 0; trial < 20; ++trial) {
    Plant plant{0.99 * Identity(8) + 1e-3 * random(8, 8), random(8, 1)};
    plant.A.bottomLeftCorner(5, 3).setZero();
    const Vector units = (10 * random(8, 1)).array().exp();
    plant = {units.asDiagonal() * plant.A * units.cwiseInverse().asDiagonal(),
             units.asDiagonal() * plant.B};
    const Lqr lqr = Solved(plant, Diagonal({0, 0, 0, 0, 0, 0, 0, 1}), Scalar(1));
    EXPECT_TRUE(lqr.P.leftCols(3).isZero(0) && lqr.K.leftCols(3).isZero(0)) << trial;
  }
}

Matrix GainInAStack(const Plant& plant, const Matrix& Q, const Matrix& R) {
  return OptimalGains({plant}, Q, R).front().value();
}

TEST(Stacks, AnUnstableModeThatCostsNothingIsStillStabilized) {
  EXPECT_TRUE(Near(GainInAStack({Scalar(2), Scalar(1)}, Scalar(0), Scalar(1)), Scalar(1.5)));
}

// Six poles at 1.05. The exact gain comes from doubling in 80 digits.
TEST(Stacks, ACompanionFormKeepsItsDigits) {
  Plant plant{Matrix::Zero(6, 6), Identity(6).rightCols(1)};
  plant.A.topRightCorner(5, 5).setIdentity();
  plant.A.row(5) << -1.34009564063, 7.657689375, -18.23259375, 23.1525, -16.5375, 6.3;
  const Matrix exact{{-0.9582726463104527, 4.997502024296301, -10.479928507621327,
                      11.051253475720914, -5.8632074312835165, 1.2527838186862374}};
  EXPECT_TRUE(Near(GainInAStack(plant, Identity(6), Scalar(1e8)), exact, 1e-9));
}

TEST(Stacks, AgreeWithThePolishedSolverFromMildPlantsToVeryUnstableOnes) {
  RandomMatrices random(8);
  for (const int n : {3, 8, 16}) {
    for (const double radius : {0.9, 1.5, 2.5, 4.0}) {
      Plant plant{random(n, n), random(n, 1)};
      plant.A *= radius / SpectralRadius(plant.A);
      for (const Matrix& Q : {Identity(n), Gram(random(1, n))}) {
        EXPECT_TRUE(Near(GainInAStack(plant, Q, Scalar(1)), Solved(plant, Q, Scalar(1)).K, 1e-8))
            << n << " states, spectral radius " << radius;
      }
    }
  }
}

TEST(Coordinates, FollowTheUnitsOfTheStates) {
  // The cost sees the first state, the second through it, and the third not at all.
  const Plant plant{Matrix{{1, 0.01, 0}, {0, 0.2, 0}, {0.3, 0, 0.5}}, Column({0, 1, 1})};
  const Matrix T = Diagonal({1e-18, 1e3, 1e9});
  const Matrix inverse = Diagonal({1e18, 1e-3, 1e-9});
  const auto to = [](const Plant& each, const Matrix& Q) {
    return ContractingCoordinates(each, Q, Scalar(1), Solved(each, Q, Scalar(1))).to;
  };
  const Matrix Q = Diagonal({1, 0, 0});
  EXPECT_TRUE(Near(to({T * plant.A * inverse, T * plant.B}, inverse * Q * inverse) * T,
                   to(plant, Q), 1e-9));
}

TEST(Lyapunov, IsAccurateOnAJordanBlockAndRefusesAnUnstableOne) {
  const double a = 1 - 0x1p-14;
  const double g = 1 / (1 - a * a);
  const Matrix expected{{(1 + a * a) * g * g * g, a * g * g}, {a * g * g, g}};
  EXPECT_TRUE(
      Near(SolveLyapunov(Matrix{{a, 1}, {0, a}}, Diagonal({0, 1})).value(), expected, 1e-11));
  EXPECT_FALSE(SolveLyapunov(Diagonal({0.5, 1}), Diagonal({1, 0})).has_value());
}

// T·J − V*_T by the recursion (40), summing the small differences P − P_h.
double OffsetByRecursion(const Plant& plant, const Matrix& Q, const Matrix& R, const Matrix& W,
                         const Vector& x0, std::int64_t horizon) {
  const auto& [A, B] = plant;
  const Matrix limit = Solved(plant, Q, R).P;
  Matrix P = Matrix::Zero(A.rows(), A.cols());
  double sum = 0;
  for (std::int64_t h = 0; h < horizon; ++h) {
    sum += ((limit - P) * W).trace();
    const Matrix K = Solve(R + B.transpose() * P * B, B.transpose() * P * A);
    const Matrix F = A - B * K;
    P = Q + K.transpose() * R * K + F.transpose() * P * F;
  }
  return sum - x0.dot(P * x0);
}

void ExpectTheRecursionsOffset(const Plant& plant, const Matrix& Q, const Matrix& R,
                               const std::vector<std::int64_t>& horizons, double tolerance) {
  const Matrix W{{0.5, 0.2}, {0.2, 1}};
  const Vector x0 = Column({1, -2});
  const Lqr lqr = Solved(plant, Q, R);
  const std::vector<double> together = HorizonOffsets(plant, Q, R, lqr, W, x0, horizons);
  for (std::size_t i = 0; i < horizons.size(); ++i) {
    const double expected = OffsetByRecursion(plant, Q, R, W, x0, horizons[i]);
    for (const double offset :
         {together[i], HorizonOffsets(plant, Q, R, lqr, W, x0, {&horizons[i], 1}).front()}) {
      EXPECT_NEAR(offset, expected, tolerance * std::abs(expected)) << "T = " << horizons[i];
    }
  }
}

TEST(Horizon, SeriesMatchesTheRecursion) {
  const Plant plant{Matrix{{1.2, 0.5}, {-0.3, 0.7}}, Column({0.2, 1})};
  for (const double r : {1e-16, 1.0, 1e18}) {
    ExpectTheRecursionsOffset(plant, Identity(2), Scalar(r), {1, 2, 7, 20, 25, 200}, 1e-11);
  }
}

TEST(Horizon, StridesMatchTheRecursionOnSlowModes) {
  const Plant integrator{Matrix{{1, 0.1}, {0, 0.5}}, Column({0, 1})};
  ExpectTheRecursionsOffset(integrator, Identity(2), Scalar(1e6), {1025, 1031, 5003, 60001}, 1e-10);
  const Plant oscillator{Matrix{{0.6, 0.8}, {-0.8, 0.6}}, Column({0, 1})};
  ExpectTheRecursionsOffset(oscillator, Diagonal({1, 0}), Scalar(1e7), {60001}, 1e-4);
}

TEST(Horizon, AnIntegratorOfTimeConstantOneBillionMatchesItsContinuousLimit) {
  // P_h ≈ τ·tanh(h/τ), and the integral of 1 − tanh is ln 2.
  constexpr double kTau = 1e9;
  const Plant plant{Scalar(1), Scalar(1 / kTau)};
  const double offset =
      HorizonOffsets(plant, Scalar(1), Scalar(1), Solved(plant, Scalar(1), Scalar(1)), Scalar(1),
                     Vector::Zero(1), std::vector{std::int64_t{1} << 50})
          .front();
  EXPECT_NEAR(offset / (kTau * kTau), std::log(2.0), 1e-6);
}

}  // namespace
}  // namespace regretta::examples
