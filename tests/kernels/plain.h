// A matrix and a generator on plain numbers, which share no code with the kernel.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/algebra/view.h"

namespace regretta::kernels {

struct PlainSfc32 {
  std::array<std::uint32_t, 4> state;

  std::uint32_t operator()() {
    const auto [a, b, c, counter] = state;
    const std::uint32_t word = a + b + counter;
    state = {b ^ (b >> 9), 9 * c, std::rotl(c, 21) + word, counter + 1};
    return word;
  }
};

struct Plain {
  int rows = 0;
  int cols = 0;
  std::vector<double> entries = std::vector<double>(static_cast<std::size_t>(rows) * cols);

  static Plain Diagonal(int rows, int cols, double value) {
    Plain X{rows, cols};
    for (int i = 0; i < rows && i < cols; ++i) X(i, i) = value;
    return X;
  }

  // Multiples of scale/8 in [−scale, scale). With a power of two as the scale, sums and products of
  // a few of these are exact, and so the same on every machine.
  static Plain Dyadic(int rows, int cols, double scale, PlainSfc32& random) {
    Plain X{rows, cols};
    for (double& entry : X.entries) entry = scale * (static_cast<double>(random() >> 28) / 8 - 1);
    return X;
  }

  double& operator()(int i, int j) { return entries[i * cols + j]; }
  double operator()(int i, int j) const { return entries[i * cols + j]; }
  [[nodiscard]] Constant view() const { return Constant::RowMajor(entries.data(), rows, cols); }

  [[nodiscard]] Plain T() const {
    Plain X{cols, rows};
    for (int k = 0; k < rows * cols; ++k) X(k % cols, k / cols) = entries[k];
    return X;
  }
};

inline Plain operator+(Plain X, const Plain& Y) {
  for (std::size_t k = 0; k < X.entries.size(); ++k) X.entries[k] += Y.entries[k];
  return X;
}

inline Plain operator-(Plain X, const Plain& Y) {
  for (std::size_t k = 0; k < X.entries.size(); ++k) X.entries[k] -= Y.entries[k];
  return X;
}

inline Plain operator*(const Plain& X, const Plain& Y) {
  Plain Z{X.rows, Y.cols};
  for (int i = 0; i < Z.rows; ++i) {
    for (int k = 0; k < X.cols; ++k) {
      for (int j = 0; j < Z.cols; ++j) Z(i, j) += X(i, k) * Y(k, j);
    }
  }
  return Z;
}

inline PlainSfc32 SeededSfc32(std::uint32_t seed) {
  PlainSfc32 random{{0, seed, 0, 1}};
  for (int i = 0; i < 12; ++i) random();
  return random;
}

}  // namespace regretta::kernels
