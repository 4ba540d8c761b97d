// Stacks of plain matrices, which go into the lanes and out of them a group at a time.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/algebra/doubling.h"

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace stack {

// The problems that share the lanes. `locate` gives the address of a problem's matrix.
struct Group {
  std::ptrdiff_t first;
  std::ptrdiff_t total;

  [[nodiscard]] int size() const {
    return static_cast<int>(std::min<std::ptrdiff_t>(kActiveLanes, total - first));
  }

  // Spare lanes repeat the last problem.
  template <class Number>
  [[nodiscard]] PerActiveLane<Number*> Arrays(auto locate) const {
    PerActiveLane<Number*> arrays;
    for (int lane = 0; lane < kActiveLanes; ++lane)
      arrays[lane] = locate(std::min(first + lane, total - 1));
    return arrays;
  }

  [[nodiscard]] Matrix Gather(int rows, int cols, auto locate) const {
    Matrix a(rows, cols);
    REGRETTA_SIMD::Gather(Arrays<const double>(locate), a);
    return a;
  }

  [[nodiscard]] Matrix Gather(int rows, int cols, MatrixStack source) const {
    if (source.stride == 0) return Matrix(Constant::RowMajor(source.data, rows, cols));
    return Gather(rows, cols, [=](std::ptrdiff_t k) { return source.data + k * source.stride; });
  }

  void Scatter(const Matrix& a, auto locate) const {
    REGRETTA_SIMD::Scatter(a, Arrays<double>(locate));
  }

  void Report(const Mask& solved, auto problems) const {
    const PerLane<double> flags = Stored(Indicator(solved));
    for (int lane = 0; lane < size(); ++lane) problems[first + lane].solved = flags[lane] != 0;
  }
};

template <class Problem, class Pointer>
auto Field(std::span<Problem> problems, Pointer Problem::*field) {
  return [=](std::ptrdiff_t k) { return problems[k].*field; };
}

template <class Number>
auto Strided(Number* data, std::ptrdiff_t stride) {
  return [=](std::ptrdiff_t k) { return data + k * stride; };
}

}  // namespace stack

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
