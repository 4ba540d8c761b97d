// Products, inverses, factors and eigenvalues in lanes, at sizes on both sides of every tile's
// edge.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/algebra/multiply.h"
#include "kernels/algebra/pool.h"
#include "tests/kernels/every_kernel.h"
#include "tests/kernels/operations.h"

namespace regretta::kernels {
namespace {

constexpr std::array kSizes{1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 25, 34};

double LargestEntry(const Plain& X) {
  double largest = 0;
  for (const double entry : X.entries)
    largest = std::isnan(entry) ? HUGE_VAL : std::max(largest, std::abs(entry));
  return largest;
}

Plain Unit(int n) { return Plain::Diagonal(n, n, 1); }

class Algebra : public EveryLayout {
 protected:
  [[nodiscard]] Plain Of(Operation operation, const Plain& A, const Plain& B = {}) const {
    return operate_(operation, {A}, B)[0];
  }

  Plain Random(int rows, int cols) { return Plain::Dyadic(rows, cols, 1, random_); }

  Plain Definite(int n) {
    const Plain root = Random(n, n);
    return root * root.T() + Unit(n);
  }

  // A symmetric matrix with these eigenvalues.
  Plain WithEigenvalues(const std::vector<double>& values) {
    const int n = static_cast<int>(values.size());
    const Plain V = Of(Operation::kEigenvectors, Definite(n));
    Plain diagonal{n, n};
    for (int i = 0; i < n; ++i) diagonal(i, i) = values[i];
    return V * diagonal * V.T();
  }

  const Operate operate_ = Operations().at({kernel().target, single() ? 1 : kLanes});

 private:
  PlainSfc32 random_ = SeededSfc32(9);
};

// The entries are small dyadic numbers, so no product is rounded.
TEST_P(Algebra, ProductsAreExact) {
  for (const int rows : kSizes) {
    for (const int inner : {1, 4, 7, 18}) {
      const Plain A = Random(rows, inner);
      ASSERT_EQ(Of(Operation::kOuter, A).entries, (A * A.T()).entries) << rows << ' ' << inner;
      for (const int cols : kSizes) {
        SCOPED_TRACE(testing::Message() << rows << ' ' << inner << ' ' << cols);
        const Plain B = Random(inner, cols);
        const Plain AB = A * B;
        ASSERT_EQ(Of(Operation::kProduct, A, B).entries, AB.entries);
        ASSERT_EQ(Of(Operation::kProductOfTransposes, A, B).entries, AB.T().entries);
      }
    }
  }
}

TEST_P(Algebra, AProductIsAddedToAConstantThatLiesColumnByColumn) {
  for (const int n : kSizes) {
    const Plain A = Random(n, n);
    const Plain B = Random(n, 11);
    ASSERT_EQ(Of(Operation::kMulAdd, A, B).entries, (B.T() * A + B.T()).entries) << n;
  }
}

TEST_P(Algebra, DotProductsAreExact) {
  for (const int rows : kSizes) {
    for (const int cols : kSizes) {
      const Plain A = Random(rows, cols);
      const Plain B = Random(rows, cols);
      double expected = 0;
      for (int k = 0; k < rows * cols; ++k) expected += A.entries[k] * B.entries[k];
      ASSERT_EQ(Of(Operation::kDot, A, B)(0, 0), expected) << rows << ' ' << cols;
    }
  }
}

TEST_P(Algebra, InversesPivotInEachLaneAsItNeeds) {
  for (const int n : kSizes) {
    std::vector<Plain> As;
    for (int shift = 0; shift < 5; ++shift) {
      Plain& A = As.emplace_back(Random(n, n));
      for (int i = 0; i < n; ++i) A(i, i) = 0;
      for (int i = 0; i < n; ++i) A(i, (i + shift * shift) % n) = n + 1;
    }
    const std::vector<Plain> inverses = operate_(Operation::kInverse, As, {});
    for (std::size_t k = 0; k < As.size(); ++k) {
      EXPECT_LT(LargestEntry(As[k] * inverses[k] - Unit(n)), 1e-13) << n << ' ' << k;
      EXPECT_EQ(inverses[k].entries, Of(Operation::kInverse, As[k]).entries) << n << ' ' << k;
    }
  }
}

TEST_P(Algebra, CholeskySolvesAndColours) {
  for (const int n : kSizes) {
    const Plain A = Definite(n);
    Plain upper = A;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < i; ++j) upper(i, j) = NAN;
    }
    for (const int cols : {1, 3, 8, 27}) {
      const Plain B = Random(n, cols);
      EXPECT_LT(LargestEntry(A * Of(Operation::kSolve, upper, B) - B), 1e-13) << n << ' ' << cols;
    }
    const Plain C = Of(Operation::kColour, upper, Unit(n));
    EXPECT_LT(LargestEntry(C * C.T() - A), 1e-13) << n;
    EXPECT_LT(LargestEntry(C.T() * Of(Operation::kColourInverse, upper, Unit(n)) - Unit(n)), 1e-13)
        << n;
  }
}

TEST_P(Algebra, EigenvectorsAreOrthonormalAndDiagonalize) {
  for (const int n : {1, 2, 3, 6, 7, 13}) {
    for (const double size : {1.0, 1e-200, 1e200}) {
      const Plain root = Random(n, n);
      const Plain A = Plain::Diagonal(n, n, size) * (root + root.T());
      const Plain values = Of(Operation::kEigenvalues, A);
      const Plain V = Of(Operation::kEigenvectors, A);
      Plain diagonal{n, n};
      for (int i = 0; i < n; ++i) diagonal(i, i) = values(i, 0);
      EXPECT_LT(LargestEntry(V.T() * V - Unit(n)), 1e-14) << n;
      EXPECT_LT(LargestEntry(A * V - V * diagonal), 1e-13 * size) << n;
    }
  }
}

TEST_P(Algebra, SmallEigenvaluesKeepTheirDigitsUnderUnlikeUnits) {
  const Plain values = Of(Operation::kEigenvalues, {2, 2, {1e20, 0.5, 0.5, 1e-20}});
  EXPECT_NEAR(values(1, 0) / 0.75e-20, 1, 1e-14);
}

TEST_P(Algebra, TheLargestEigenvalueIsFoundWhereverTheOthersLie) {
  for (const int n : {1, 2, 3, 6, 13}) {
    std::vector<Plain> As{Plain::Diagonal(n, n, 3)};
    for (const double gap : {0.0, 1e-14, 1e-11, 1e-8, 1e-4, 0.1, 2.999}) {
      for (const int close : {2, 3, n}) {
        std::vector<double> values(n, 1e-9);
        for (int i = 0; i < std::min(close, n); ++i) values[i] = 3 - gap * i / close;
        As.push_back(WithEigenvalues(values));
      }
    }
    const std::vector<Plain> largest = operate_(Operation::kLargestEigenvalue, As, {});
    for (std::size_t k = 0; k < As.size(); ++k) {
      EXPECT_NEAR(largest[k](0, 0), 3, 1e-12) << n << ' ' << k;
      EXPECT_EQ(largest[k].entries, Of(Operation::kLargestEigenvalue, As[k]).entries);
    }
  }
  EXPECT_EQ(Of(Operation::kLargestEigenvalue, {3, 3})(0, 0), 0);
}

TEST_P(Algebra, StabilityIsDecidedByTheEigenvaluesAlone) {
  for (const double mode : {0.0, 0.5, -0.999999, 1.0, -1.000001, 7.0}) {
    const Plain jordan{3, 3, {mode, 1e3, 0, 0, mode, 1e3, 0, 0, 0.5}};
    EXPECT_EQ(Of(Operation::kIsStable, jordan)(0, 0), std::abs(mode) < 1) << mode;
    EXPECT_EQ(Of(Operation::kIsStable, {2, 2, {0, -mode, mode, 0}})(0, 0), std::abs(mode) < 1);
  }
  EXPECT_EQ(Of(Operation::kIsStable, {1, 1, {NAN}})(0, 0), 0);
}

INSTANTIATE_TEST_SUITE_P(On, Algebra, LayoutIndices(), LayoutName);

TEST(PlainProducts, AreExact) {
  PlainSfc32 random = SeededSfc32(2);
  for (const int n : kSizes) {
    const Plain A = Plain::Dyadic(n + 1, 5, 1, random);
    const Plain B = Plain::Dyadic(5, n, 1, random);
    Plain C{n + 1, n};
    Multiply(Constant::RowMajor(A.entries.data(), n + 1, 5),
             Constant::RowMajor(B.entries.data(), 5, n), C.entries.data());
    EXPECT_EQ(C.entries, (A * B).entries) << n;
  }
}

#ifdef REGRETTA_SANITIZE
TEST(PoolDeathTest, AddressSanitizerSeesAnOverrunAndAUseAfterRelease) {
  volatile char* bytes = nullptr;
  {
    const Scratch block(200);
    bytes = block.As<char>();
    bytes[199] = 1;
    EXPECT_DEATH(bytes[200] = 1, "use-after-poison");
  }
  EXPECT_DEATH(bytes[0] = 1, "use-after-poison");
}
#endif

}  // namespace
}  // namespace regretta::kernels
