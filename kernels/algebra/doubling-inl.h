// The entry points of doubling.h: a problem in each lane.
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
  [[nodiscard]] Matrix Gather(int rows, int cols, auto locate) const {
    Matrix a(rows, cols);
    for (int lane = 0; lane < kActiveLanes; ++lane) {
      SetLane(a, lane, Constant::RowMajor(locate(std::min(first + lane, total - 1)), rows, cols));
    }
    return a;
  }

  [[nodiscard]] Matrix Gather(int rows, int cols, MatrixStack source) const {
    if (source.stride == 0) return Matrix(Constant::RowMajor(source.data, rows, cols));
    return Gather(rows, cols, [=](std::ptrdiff_t k) { return source.data + k * source.stride; });
  }

  void Scatter(const Matrix& a, auto locate) const {
    for (int lane = 0; lane < size(); ++lane) {
      const Constant values = LaneOf(a, lane);
      double* target = locate(first + lane);
      for (int i = 0; i < a.rows; ++i) {
        for (int j = 0; j < a.cols; ++j) *target++ = values(i, j);
      }
    }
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

void SolveEachLyapunov(int n, std::span<LyapunovProblem> problems);

void SolveEachLqr(const LqrProblems& problems);

void SolveEachOffset(const OffsetProblems& problems);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
