// The Riccati and Lyapunov equations in lanes.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <vector>

#include "tests/kernels/every_kernel.h"
#include "tests/kernels/plain.h"

namespace regretta::kernels {
namespace {

// One input, so that the gain needs no inverse. A Lyapunov equation reads A and Q alone.
struct Equation {
  Plain A;
  Plain b;
  Plain Q;
  Plain G = b * b.T();
  Plain X = Q;
  bool solved = false;
};

Equation RandomEquation(int n, double size, PlainSfc32& random) {
  const Plain root = Plain::Dyadic(n, n, 1, random);
  return {Plain::Dyadic(n, n, size / std::sqrt(n), random),
          Plain::Dyadic(n, 1, 0.5, random) + Plain{n, 1, std::vector(n, 1.0)},
          root * root.T() + Plain::Diagonal(n, n, 1)};
}

Plain ClosedLoopOf(const Equation& e, Plain& K) {
  const Plain btP = e.b.T() * e.X;
  K = Plain::Diagonal(1, 1, 1 / (1 + (btP * e.b)(0, 0))) * btP * e.A;
  return e.A - e.b * K;
}

// Each entry is held to the diagonal of X, so that small states count as much as large ones.
void ExpectResidualIsRoundOff(const Plain& residual, const Plain& X, double tolerance = 1e-11) {
  for (int i = 0; i < X.rows; ++i) {
    for (int j = 0; j < X.cols; ++j) {
      ASSERT_LE(std::abs(residual(i, j)), tolerance * std::sqrt(X(i, i) * X(j, j)))
          << i << ' ' << j;
    }
  }
}

void ExpectStabilizingSolution(const Equation& e, double tolerance = 1e-11) {
  ASSERT_TRUE(e.solved);
  Plain K;
  Plain F = ClosedLoopOf(e, K);
  ExpectResidualIsRoundOff(e.Q + K.T() * K + F.T() * e.X * F - e.X, e.X, tolerance);
  for (int k = 0; k < 14; ++k) F = F * F;
  for (const double entry : F.entries) ASSERT_LT(std::abs(entry), 1e-20);
}

class Doublings : public EveryLayout {
 protected:
  static std::vector<Equation> Riccati(std::vector<Equation> pack) {
    const int n = pack[0].A.rows;
    std::vector<double> As, bs, Qs;
    for (const Equation& e : pack) {
      std::ranges::copy(e.A.entries, std::back_inserter(As));
      std::ranges::copy(e.b.entries, std::back_inserter(bs));
      std::ranges::copy(e.Q.entries, std::back_inserter(Qs));
    }
    const double R = 1;
    std::vector<double> Ks(bs.size());
    std::vector<double> Ps(As.size());
    layout().solve_lqr({std::ssize(pack),
                        n,
                        1,
                        {As.data(), n * n},
                        {bs.data(), n},
                        {Qs.data(), n * n},
                        {&R},
                        Ks.data(),
                        Ps.data()});
    for (int k = 0; k < std::ssize(pack); ++k) {
      std::copy_n(Ps.begin() + k * n * n, n * n, pack[k].X.entries.begin());
      pack[k].solved = !std::isnan(pack[k].X(0, 0));
    }
    return pack;
  }

  static std::vector<Equation> Lyapunov(std::vector<Equation> pack) {
    std::vector<LyapunovProblem> problems;
    problems.reserve(pack.size());
    for (Equation& e : pack) {
      problems.push_back({e.A.view().data, e.Q.view().data, e.X.entries.data()});
    }
    layout().solve_lyapunov(pack[0].A.rows, problems);
    for (std::size_t k = 0; k < pack.size(); ++k) pack[k].solved = problems[k].solved;
    return pack;
  }

  std::vector<Equation> RandomPack(int n, double size, int count = kLanes) {
    std::vector<Equation> pack;
    while (std::ssize(pack) < count) pack.push_back(RandomEquation(n, size, random_));
    return pack;
  }

  const Plain identity_ = Plain::Diagonal(2, 2, 1);
  const Plain first_state_{2, 1, {1, 0}};
  // I + GQ starts with a 0. Smaller inverses need no pivots.
  const Equation needs_pivoting_{{3, 3, {0.5, 1, 0, 0.25, -1, 0, 0, 1, 0.5}},
                                 {3, 1, {1, 3, 0}},
                                 {3, 3, {2, -1, 0, -1, 1, 0, 0, 0, 1}}};

 private:
  PlainSfc32 random_ = SeededSfc32(3);
};

TEST_P(Doublings, RiccatiSolutionsStabilizeAndLeaveNoResidual) {
  for (const int n : {1, 2, 3, 4, 5, 6, 8, 13}) {
    SCOPED_TRACE(n);
    for (const Equation& e : Riccati(RandomPack(n, 1.7))) {
      // With one input, a few of these are ill conditioned, which shows in the size of X.
      const double size = std::ranges::max(e.X.entries) / std::ranges::max(e.Q.entries);
      ExpectStabilizingSolution(e, 1e-13 * size);
    }
  }
}

TEST_P(Doublings, RiccatiSolvesThePapersSingularPlant) {
  const Equation e = Riccati({{{2, 2, {0.6, 0, 0, 0}}, first_state_, {2, 2, {0.82, 0, 0, 1}}}})[0];
  for (int k = 0; k < 4; ++k) EXPECT_NEAR(e.X.entries[k], identity_.entries[k], 1e-15);
}

TEST_P(Doublings, RiccatiWaitsForASlowModeOfSmallWeight) {
  ExpectStabilizingSolution(
      Riccati({{{2, 2, {0.5, 0, 0, 1.01}}, {2, 1, {1, 1}}, {2, 2, {1, 0, 0, 1e-14}}}})[0]);
}

TEST_P(Doublings, RiccatiPivots) {
  ASSERT_EQ((needs_pivoting_.G * needs_pivoting_.Q)(0, 0), -1);
  ExpectStabilizingSolution(Riccati({needs_pivoting_})[0]);
}

TEST_P(Doublings, RiccatiReportsAPlantWithNoSolution) {
  for (const double mode : {1.0, -1.0, 1.001, 50.0, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_FALSE(Riccati({{{2, 2, {0.5, 0, 0, mode}}, first_state_, identity_}})[0].solved) << mode;
  }
  const Equation undetectable{{2, 2, {1.5, 0, 0, 0.5}}, first_state_, {2, 2, {0, 0, 0, 1}}};
  EXPECT_FALSE(Riccati({undetectable})[0].solved);
}

TEST_P(Doublings, LyapunovSolutionsLeaveNoResidual) {
  for (const int n : {1, 2, 3, 4, 5, 6, 8, 13}) {
    for (const Equation& e : Lyapunov(RandomPack(n, 0.7))) {
      ASSERT_TRUE(e.solved) << n;
      ExpectResidualIsRoundOff(e.Q + e.A * e.X * e.A.T() - e.X, e.X);
    }
  }
}

TEST_P(Doublings, LyapunovKeepsItsDigitsOnASlowJordanBlock) {
  constexpr double kMode = 1 - 0x1p-10;
  constexpr double kGap = 1 - kMode * kMode;
  const Equation e = Lyapunov({{{2, 2, {kMode, 1, 0, kMode}}, first_state_, identity_}})[0];
  ASSERT_TRUE(e.solved);
  EXPECT_NEAR(e.X(1, 1) * kGap, 1, 1e-12);
  EXPECT_NEAR(e.X(0, 0) / (1 / kGap + (1 + kMode * kMode) / std::pow(kGap, 3)), 1, 1e-12);
}

TEST_P(Doublings, LyapunovReportsALoopThatIsNotStable) {
  for (const Plain& F : {Plain{2, 2, {0.5, 0, 0, 1}}, Plain{2, 2, {0, -1, 1, 0}},
                         Plain{2, 2, {0.5, 3, 0, -1.001}}}) {
    EXPECT_FALSE(Lyapunov({{F, first_state_, identity_}})[0].solved);
  }
}

TEST_P(Doublings, ALaneDoesNotDependOnItsNeighbours) {
  for (const int n : {2, 3}) {
    std::vector<Equation> pack = RandomPack(n, 0.7);
    if (n == 3) pack[1] = needs_pivoting_;
    for (const auto& [lane, mode] :
         {std::pair(4, 0.9999), {9, 3}, {14, std::numeric_limits<double>::quiet_NaN()}}) {
      pack[lane].A = Plain::Diagonal(n, n, mode);
    }
    for (const auto solve : {Riccati, Lyapunov}) {
      const std::vector<Equation> together = solve(pack);
      for (int lane = 0; lane < kLanes; ++lane) {
        const Equation alone = solve({pack[lane]})[0];
        ASSERT_EQ(together[lane].solved, alone.solved) << lane;
        EXPECT_TRUE(!alone.solved || together[lane].X.entries == alone.X.entries) << lane;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, Doublings, LayoutIndices(), LayoutName);

}  // namespace
}  // namespace regretta::kernels
