// Stacks of regulators on plain doubles.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/kernels/every_kernel.h"
#include "tests/kernels/operations.h"
#include "tests/kernels/plain.h"

namespace regretta::kernels {
namespace {

class Regulators : public EveryLayout {
 protected:
  struct Solution {
    Plain K;
    Plain P;
  };

  // The As lie one below the other, and so do the Ks and the Ps.
  static Solution Solve(const Plain& As, const Plain& B, const Plain& Q, const Plain& R) {
    const int n = B.rows;
    const int count = As.rows / n;
    Solution solution{{count * B.cols, n}, {count * n, n}};
    layout().solve_lqr({count,
                        n,
                        B.cols,
                        {As.entries.data(), n * n},
                        {B.entries.data()},
                        {Q.entries.data()},
                        {R.entries.data()},
                        solution.K.entries.data(),
                        solution.P.entries.data()});
    return solution;
  }

  static Plain Nth(const Plain& stack, int k, int rows) {
    const auto first = stack.entries.begin() + k * rows * stack.cols;
    return {rows, stack.cols, {first, first + rows * stack.cols}};
  }

  static void ExpectGain(const Plain& K, const std::vector<double>& exact, double tolerance) {
    for (int j = 0; j < K.cols; ++j) EXPECT_NEAR(K(0, j) / exact[j], 1, tolerance) << j;
  }

  // Under unit weights.
  static std::vector<Plain> ByCyclicReduction(const std::vector<Plain>& As, const Plain& B) {
    return Operations().at({kernel().target, single() ? 1 : kLanes})(Operation::kCyclicGain, As, B);
  }

  const Plain one_{1, 1, {1}};
};

TEST_P(Regulators, EachOfAStackSolvesItsOwnEquation) {
  constexpr int kCount = kLanes + 3;
  PlainSfc32 random = SeededSfc32(4);
  for (const int n : {1, 2, 5, 12, 29}) {
    const int m = (n + 1) / 2;
    const Plain As = Plain::Dyadic(kCount * n, n, 2 / std::sqrt(n), random);
    const Plain B = Plain::Dyadic(n, m, 0.5, random) + Plain::Diagonal(n, m, 1);
    const Plain Q = Plain::Diagonal(n, n, 1);
    const Plain R = Plain::Diagonal(m, m, 2);
    const Solution all = Solve(As, B, Q, R);
    for (int k = 0; k < kCount; ++k) {
      const Plain K = Nth(all.K, k, m);
      const Plain P = Nth(all.P, k, n);
      const Plain F = Nth(As, k, n) - B * K;
      const double size = *std::ranges::max_element(P.entries);
      for (const Plain& residual : {Q + K.T() * R * K + F.T() * P * F - P, R * K - B.T() * P * F}) {
        for (const double entry : residual.entries) ASSERT_NEAR(entry, 0, 1e-12 * size) << n;
      }
    }
    EXPECT_EQ(Solve(Nth(As, 5, n), B, Q, R).K.entries, Nth(all.K, 5, m).entries);
  }
}

TEST_P(Regulators, APlantThatCannotBeStabilizedGivesNan) {
  const Plain As{6, 2, {0.5, 0, 0, 1.25, 2, 0, 0, 0.5, 0.5, 0, 0, 1}};
  const auto [K, P] = Solve(As, {2, 1, {1, 0}}, Plain::Diagonal(2, 2, 1), one_);
  for (int k = 0; k < 6; ++k) EXPECT_EQ(std::isnan(K.entries[k]), k / 2 != 1);
  for (int k = 0; k < 12; ++k) EXPECT_EQ(std::isnan(P.entries[k]), k / 4 != 1);
}

TEST_P(Regulators, AStateThatCostsNothingIsLeftAlone) {
  const auto [K, P] =
      Solve({2, 2, {0.6, 0, 1, 0.5}}, {2, 1, {1, 1}}, {2, 2, {0.82, 0, 0, 0}}, one_);
  for (int k = 0; k < 4; ++k) EXPECT_NEAR(P.entries[k], k == 0 ? 1 : 0, 1e-14);
  for (int k = 0; k < 2; ++k) EXPECT_NEAR(K.entries[k], k == 0 ? 0.3 : 0, 1e-14);
}

// The exact gain comes from doubling in 80 digits.
TEST_P(Regulators, ATripleIntegratorAtAKilohertzKeepsItsDigits) {
  const Plain A{3, 3, {1, 1e-3, 5e-7, 0, 1, 1e-3, 0, 0, 1}};
  const Plain B{3, 1, {1e-9 / 6, 5e-7, 1e-3}};
  ExpectGain(Solve(A, B, Plain::Diagonal(3, 3, 1), one_).K,
             {0.9987936215189765, 2.4118006962163228, 2.4125073468898726}, 1e-11);
}

// The plants run from well conditioned ones to those that are sampled fast, or have cheap control.
TEST_P(Regulators, CyclicReductionRefusesAPlantOrAgreesWithTheDoubling) {
  PlainSfc32 random = SeededSfc32(6);
  for (const int n : {1, 2, 3, 6, 7, 10, 17}) {
    const int m = (n + 1) / 2;
    const Plain I = Plain::Diagonal(n, n, 1);
    int solved = 0;
    int refused = 0;
    for (const double reach : {0x1p-10, 0x1p-4, 1.0, 8.0, 0x1p12}) {
      const Plain B = Plain::Dyadic(n, m, reach / 2, random) + Plain::Diagonal(n, m, reach);
      std::vector<Plain> As{Plain::Dyadic(n, n, 1 / std::sqrt(n), random),
                            Plain::Dyadic(n, n, 3 / std::sqrt(n), random)};
      for (const double step : {0.3, 0.03, 1e-3})
        As.push_back(I + Plain::Dyadic(n, n, step / std::sqrt(n), random));
      const std::vector<Plain> gains = ByCyclicReduction(As, B);
      for (std::size_t k = 0; k < As.size(); ++k) {
        if (std::isnan(gains[k](0, 0))) {
          ++refused;
          continue;
        }
        ++solved;
        const Plain K = Solve(As[k], B, I, Plain::Diagonal(m, m, 1)).K;
        const double size =
            std::abs(std::ranges::max(K.entries, {}, [](double x) { return std::abs(x); }));
        for (const double error : (gains[k] - K).entries)
          ASSERT_NEAR(error, 0, 2e-12 * size) << n << ' ' << reach << ' ' << k;
        ASSERT_EQ(ByCyclicReduction({As[k]}, B)[0].entries, gains[k].entries);
      }
    }
    EXPECT_GE(solved, 4) << n;
    EXPECT_GE(refused, 4) << n;
  }
}

TEST_P(Regulators, CyclicReductionRefusesAPlantThatCannotBeStabilized) {
  const std::vector<Plain> gains = ByCyclicReduction({{2, 2, {0.5, 0, 0, 1.25}},
                                                      {2, 2, {2, 0, 0, 0.5}},
                                                      {2, 2, {0.5, 0, 0, 1}},
                                                      {2, 2, {0.5, 0, 0, 1e200}}},
                                                     {2, 1, {1, 0}});
  for (int k = 0; k < 4; ++k) EXPECT_EQ(std::isnan(gains[k](0, 0)), k != 1) << k;
}

INSTANTIATE_TEST_SUITE_P(On, Regulators, LayoutIndices(), LayoutName);

}  // namespace
}  // namespace regretta::kernels
