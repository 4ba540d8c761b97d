// Families and matchers that the model's tests share.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <variant>
#include <vector>

#include "engine/model/family.h"
#include "engine/model/lqr.h"

namespace regretta::examples {

inline Matrix Scalar(double value) { return Matrix::Constant(1, 1, value); }
inline Matrix Identity(Eigen::Index n) { return Matrix::Identity(n, n); }

inline Matrix Diagonal(const std::vector<double>& entries) {
  return Eigen::Map<const Vector>(entries.data(), std::ssize(entries)).asDiagonal();
}

inline Matrix Column(const std::vector<double>& entries) {
  return Eigen::Map<const Vector>(entries.data(), std::ssize(entries));
}

// The directions of sections 6.1 and 6.2 of the paper.
inline Plant Visible() { return {Matrix{{1, 0}, {0.5, 0}}, Column({0, 0})}; }
inline Plant Harmless() { return {Matrix{{0, 0}, {0.3, 0}}, Column({0, 1})}; }
inline Plant Harmful() { return {Matrix{{0.3, 0}, {0, 0}}, Column({1, 0})}; }

inline Family PaperFamily(std::vector<Plant> parameters = {Visible(), Harmless()}) {
  return {
      {Diagonal({0.6, 0}), Column({1, 0})}, std::move(parameters), Diagonal({0.82, 1}), Scalar(1)};
}

// Throws, and so fails the test, if there is no solution.
inline Lqr Solved(const Plant& plant, const Matrix& Q, const Matrix& R) {
  return std::get<Lqr>(SolveLqr(plant, Q, R));
}
inline Lqr Solved(const Family& family) { return Solved(family.nominal, family.Q, family.R); }

// One parameter for each entry of A, and of B if asked.
inline std::vector<Plant> EachEntry(int states, int inputs, bool of_input) {
  std::vector<Plant> parameters;
  for (int i = 0; i < states; ++i) {
    for (int k = 0; k < states + (of_input ? inputs : 0); ++k) {
      Plant change{Matrix::Zero(states, states), Matrix::Zero(states, inputs)};
      (k < states ? change.A(i, k) : change.B(i, k - states)) = 1;
      parameters.push_back(change);
    }
  }
  return parameters;
}

// Entries uniform on [−1, 1), the same on every platform.
class RandomMatrices {
 public:
  explicit RandomMatrices(std::uint64_t seed) : engine_(seed) {}

  double Number() { return static_cast<double>(engine_() >> 11U) * 0x1p-52 - 1; }

  Matrix operator()(Eigen::Index rows, Eigen::Index cols) {
    Matrix X(rows, cols);
    for (double& entry : X.reshaped()) entry = Number();
    return X;
  }

 private:
  std::mt19937_64 engine_;
};

// In the Frobenius norm, relative to the expected matrix unless that is zero.
inline testing::AssertionResult Near(const Matrix& actual, const Matrix& expected,
                                     double tolerance = 1e-14) {
  if (actual.rows() == expected.rows() && actual.cols() == expected.cols() &&
      (actual - expected).norm() <= tolerance * (expected.isZero(0) ? 1 : expected.norm())) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "got\n" << actual << "\nbut expected\n" << expected;
}

}  // namespace regretta::examples
