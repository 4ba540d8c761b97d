#include "tests/kernels/operations.h"

#include <cmath>

#include "kernels/model.h"

#include "kernels/algebra/cyclic_reduction-inl.h"
#include "kernels/algebra/doubling-inl.h"
#include "kernels/algebra/inverse-inl.h"
#include "kernels/algebra/moments-inl.h"
#include "kernels/algebra/spectrum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

Matrix OneByOne(const Lanes& value) { return Matrix::Zero(1, 1).PlusDiagonal(value); }

Matrix CyclicGain(const Matrix& A, const Matrix& B) {
  const Plain Q = Plain::Diagonal(B.rows, B.rows, 1);
  const Plain R = Plain::Diagonal(B.cols, B.cols, 1);
  const auto [K, exists] =
      GainByCyclicReduction(A, B, Q.view(), Q.view(), R.view(), kLargestCyclicCondition);
  return Select(exists, 1, NAN) * K;
}

Matrix Apply(Operation operation, const Matrix& A, Constant constant) {
  const Matrix B(constant);
  switch (operation) {
    case Operation::kProduct:
      return A * B;
    case Operation::kProductOfTransposes:
      return B.T() * A.T();
    case Operation::kMulAdd:
      return MulAdd(constant.T(), A, constant.T());
    case Operation::kOuter:
      return Outer(A);
    case Operation::kDot:
      return OneByOne(Dot(A, B));
    case Operation::kInverse:
      return Inverse(A);
    case Operation::kSolve:
      return Cholesky(A).Solve(B);
    case Operation::kColour:
      return Cholesky(A).Colour(B);
    case Operation::kColourInverse:
      return Cholesky(A).ColourInverse(B);
    case Operation::kEigenvalues:
      return SpectrumOf(A).values;
    case Operation::kEigenvectors:
      return SpectrumOf(A).vectors;
    case Operation::kLargestEigenvalue:
      return OneByOne(LargestEigenvalue(A));
    case Operation::kCyclicGain:
      return CyclicGain(A, B);
    default:
      return OneByOne(Indicator(IsStable(A)));
  }
}

}  // namespace

std::vector<Plain> ApplyToEach(Operation operation, const std::vector<Plain>& As, const Plain& B) {
  std::vector<Plain> results;
  for (stack::Group group{0, std::ssize(As)}; group.size() > 0; group.first += kActiveLanes) {
    const Matrix A =
        group.Gather(As[0].rows, As[0].cols, [&](auto k) { return As[k].entries.data(); });
    const Matrix result = Apply(operation, A, B.view());
    results.resize(As.size(), Plain{result.rows, result.cols});
    group.Scatter(result, [&](auto k) { return results[k].entries.data(); });
  }
  return results;
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();

namespace regretta::kernels::REGRETTA_SIMD {

// This runs at start-up on any machine, so it stands outside the instruction set.
const auto listed_operations = Operations()[{REGRETTA_TARGET_NAME, kActiveLanes}] = ApplyToEach;

}  // namespace regretta::kernels::REGRETTA_SIMD
