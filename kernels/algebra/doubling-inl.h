// The entry points of doubling.h: a problem in each lane.
#if defined(REGRETTA_ALGEBRA_DOUBLING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_DOUBLING_INL_H
#undef REGRETTA_ALGEBRA_DOUBLING_INL_H
#else
#define REGRETTA_ALGEBRA_DOUBLING_INL_H
#endif

#include <algorithm>
#include <limits>
#include <span>

#include "kernels/algebra/doubling.h"

#include "kernels/algebra/lqr-inl.h"
#include "kernels/algebra/moments-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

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

inline void SolveEachRiccati(int n, std::span<RiccatiProblem> problems) {
  for (stack::Group group{0, std::ssize(problems)}; group.size() > 0; group.first += kActiveLanes) {
    const auto gather = [&](const double* RiccatiProblem::*field)
                            HWY_ATTR { return group.Gather(n, n, stack::Field(problems, field)); };
    const auto [P, solved] = Doubling(gather(&RiccatiProblem::A), gather(&RiccatiProblem::G),
                                      gather(&RiccatiProblem::Q), Matrix::Zero(n, n));
    group.Scatter(P, stack::Field(problems, &RiccatiProblem::P));
    group.Report(solved, problems);
  }
}

inline void SolveEachLyapunov(int n, std::span<LyapunovProblem> problems) {
  constexpr std::int64_t kForever = std::int64_t{1} << 62;
  // The caller's states may have any units, so the remainder has to be far below round-off.
  constexpr double kNegligible = 1e-60;
  for (stack::Group group{0, std::ssize(problems)}; group.size() > 0; group.first += kActiveLanes) {
    const SecondMoments moments =
        Propagate(group.Gather(n, n, stack::Field(problems, &LyapunovProblem::F)),
                  group.Gather(n, n, stack::Field(problems, &LyapunovProblem::W)),
                  Matrix::Zero(n, 1), kForever, Wanted::kLast, kNegligible);
    group.Scatter(moments.last, stack::Field(problems, &LyapunovProblem::X));
    group.Report(moments.settled, problems);
  }
}

inline void SolveEachLqr(const LqrProblems& problems) {
  const int n = problems.states;
  const int m = problems.inputs;
  for (stack::Group group{0, problems.count}; group.size() > 0; group.first += kActiveLanes) {
    const auto gather = [&](int rows, int cols, MatrixStack source) HWY_ATTR {
      if (source.stride == 0) return Matrix(Constant::RowMajor(source.data, rows, cols));
      return group.Gather(rows, cols, stack::Strided(source.data, source.stride));
    };
    const auto [K, P, exists] = SolveLqr(gather(n, n, problems.A), gather(n, m, problems.B),
                                         gather(n, n, problems.Q), gather(m, m, problems.R));
    const Lanes one_or_nan = Select(exists, 1, std::numeric_limits<double>::quiet_NaN());
    group.Scatter(one_or_nan * K, stack::Strided(problems.K, m * n));
    group.Scatter(one_or_nan * P, stack::Strided(problems.P, n * n));
  }
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
